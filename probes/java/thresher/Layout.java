package thresher;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** Where each instruction of a method goes once code is added. */
final class Layout {
  /** The length of each instruction by its opcode, sixteen to a line; 0 where it varies. */
  private static final String LENGTHS =
      "1111111111111111"
          + "2323322222111111"
          + "1111111111111111"
          + "1111112222211111"
          + "1111111111111111"
          + "1111111111111111"
          + "1111111111111111"
          + "1111111111111111"
          + "1111311111111111"
          + "1111111113333333"
          + "3333333332001111"
          + "1133333335532311"
          + "3311043355";

  private static final int IINC = 0x84;
  private static final int IFEQ = 0x99;
  private static final int JSR = 0xa8;
  private static final int TABLESWITCH = 0xaa;
  private static final int LOOKUPSWITCH = 0xab;
  private static final int IRETURN = 0xac;
  private static final int RETURN = 0xb1;
  private static final int WIDE = 0xc4;
  private static final int IFNULL = 0xc6;
  private static final int GOTO_W = 0xc8;

  private final ByteBuffer code;
  private final Edit edit;
  private final int[] targets;
  private final int[] places;

  Layout(byte[] bytes, Edit edit) {
    code = ByteBuffer.wrap(bytes);
    this.edit = edit;
    targets = new int[bytes.length + 1];
    places = new int[bytes.length];
    int shift = edit.entry.length;
    for (int offset = 0; offset < bytes.length; offset += lengthAt(offset)) {
      targets[offset] = offset + shift;
      shift += addedAt(offset).length;
      places[offset] = offset + shift;
    }
    targets[bytes.length] = bytes.length + shift;
  }

  /** Where a jump to this offset now lands, which is before the code that was added there. */
  int target(int offset) {
    return targets[offset];
  }

  /** Where the instruction itself now is. */
  int place(int offset) {
    return places[offset];
  }

  Bytes write() {
    Bytes out = new Bytes().add(edit.entry);
    for (int offset = 0; offset < places.length; offset += lengthAt(offset)) {
      ByteBuffer moved = ByteBuffer.wrap(Arrays.copyOfRange(code.array(), offset, offset + lengthAt(offset)));
      int opcode = opcodeAt(offset);
      if ((opcode >= IFEQ && opcode <= JSR) || opcode == IFNULL || opcode == IFNULL + 1) {
        int distance = distance(offset, moved.getShort(1));
        if (distance != (short) distance) {
          throw new IllegalStateException("a jump would grow too long");
        }
        moved.putShort(1, (short) distance);
      } else if (opcode >= GOTO_W) {
        moved.putInt(1, distance(offset, moved.getInt(1)));
      } else if (opcode == TABLESWITCH || opcode == LOOKUPSWITCH) {
        int first = 4 - offset % 4;
        moved.putInt(first, distance(offset, moved.getInt(first)));
        for (int at = first + 12; at < moved.capacity(); at += opcode == TABLESWITCH ? 4 : 8) {
          moved.putInt(at, distance(offset, moved.getInt(at)));
        }
      }
      out.add(addedAt(offset)).add(moved.array());
    }
    return out;
  }

  private int distance(int offset, int old) {
    return targets[offset + old] - places[offset];
  }

  private byte[] addedAt(int offset) {
    byte[] added = edit.inside.getOrDefault(offset, new byte[0]);
    return opcodeAt(offset) >= IRETURN && opcodeAt(offset) <= RETURN ? Edit.join(added, edit.exit) : added;
  }

  private int opcodeAt(int offset) {
    return code.get(offset) & 0xff;
  }

  private int lengthAt(int offset) {
    int opcode = opcodeAt(offset);
    int table = offset + 4 - offset % 4;
    if (opcode == TABLESWITCH) {
      return table - offset + 12 + 4 * (code.getInt(table + 8) - code.getInt(table + 4) + 1);
    } else if (opcode == LOOKUPSWITCH) {
      return table - offset + 8 + 8 * code.getInt(table + 4);
    } else if (opcode == WIDE) {
      return opcodeAt(offset + 1) == IINC ? 6 : 4;
    }
    return LENGTHS.charAt(opcode) - '0';
  }
}
