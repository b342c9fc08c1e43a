package thresher;

import static thresher.Bytes.take;
import static thresher.Bytes.u2;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** A method's Code attribute. */
final class Code {
  private static final int ATHROW = 0xbf;

  final String name;
  final String descriptor;
  private final ClassFile file;
  private final int maxStack;
  private final int maxLocals;
  private final byte[] code;
  private final List<int[]> handlers = new ArrayList<>();
  /** Each an offset and its line. */
  private final List<int[]> lines = new ArrayList<>();
  /** The two tables of local variables, by the index of their names. */
  private final List<Integer> tableNames = new ArrayList<>();

  private final List<byte[]> tables = new ArrayList<>();
  private byte[] frames = {0, 0};

  Code(ClassFile file, String name, String descriptor, byte[] content) {
    this.file = file;
    this.name = name;
    this.descriptor = descriptor;
    ByteBuffer in = ByteBuffer.wrap(content);
    maxStack = u2(in);
    maxLocals = u2(in);
    code = take(in, in.getInt());
    for (int count = u2(in); count > 0; count--) {
      handlers.add(new int[] {u2(in), u2(in), u2(in), u2(in)});
    }
    // Any other attribute holds offsets that nothing reads at run time, and is dropped.
    for (int count = u2(in); count > 0; count--) {
      int index = u2(in);
      byte[] attribute = take(in, in.getInt());
      if (file.text(index).equals("StackMapTable")) {
        frames = attribute;
      } else if (file.text(index).startsWith("LocalVariable")) {
        tableNames.add(index);
        tables.add(attribute);
      } else if (file.text(index).equals("LineNumberTable")) {
        ByteBuffer table = ByteBuffer.wrap(attribute);
        for (int entries = u2(table); entries > 0; entries--) {
          lines.add(new int[] {u2(table), u2(table)});
        }
      }
    }
  }

  /** 0 where the class was compiled without lines. */
  int firstLine() {
    return lines.isEmpty() ? 0 : lines.get(0)[1];
  }

  /** Where the code of a line starts, or that of the next line which has any. None if the method does not span it. */
  List<Integer> offsetsOf(int line) {
    int first = Integer.MAX_VALUE;
    int next = Integer.MAX_VALUE;
    for (int[] entry : lines) {
      first = Math.min(first, entry[1]);
      next = entry[1] >= line ? Math.min(next, entry[1]) : next;
    }
    List<Integer> offsets = new ArrayList<>();
    for (int[] entry : lines) {
      if (first <= line && entry[1] == next) {
        offsets.add(entry[0]);
      }
    }
    return offsets;
  }

  byte[] apply(Edit edit) {
    Layout layout = new Layout(code, edit);
    Bytes body = layout.write();
    int end = body.size();
    boolean catches = edit.exit.length > 0;
    if (catches) {
      body.add(edit.exit).u1(ATHROW);
    }
    Bytes out = new Bytes().u2(Math.max(maxStack, 1) + 1).u2(maxLocals).u2(0).u2(body.size()).add(body.toByteArray());
    out.u2(handlers.size() + (catches ? 1 : 0));
    for (int[] handler : handlers) {
      out.u2(layout.target(handler[0])).u2(layout.target(handler[1])).u2(layout.target(handler[2])).u2(handler[3]);
    }
    if (catches) {
      out.u2(edit.entry.length).u2(end).u2(end).u2(0);
    }

    // Before Java 6, a class has no frames.
    boolean hasFrames = file.version >= 50;
    out.u2(tables.size() + (hasFrames ? 2 : 1));
    if (hasFrames) {
      Frames moved = new Frames(frames, layout);
      if (catches) {
        moved.addHandler(end, file.type("java/lang/Throwable"));
      }
      out.attribute(file.utf8("StackMapTable"), moved.toByteArray());
    }
    Bytes table = new Bytes().u2(lines.size());
    for (int[] entry : lines) {
      table.u2(entry[0] == 0 ? 0 : layout.target(entry[0])).u2(entry[1]);
    }
    out.attribute(file.utf8("LineNumberTable"), table.toByteArray());
    for (int at = 0; at < tables.size(); at++) {
      out.attribute(tableNames.get(at), moveLocals(ByteBuffer.wrap(tables.get(at)), layout));
    }
    return out.toByteArray();
  }

  private static byte[] moveLocals(ByteBuffer in, Layout layout) {
    Bytes out = new Bytes().u2(u2(in));
    while (in.hasRemaining()) {
      int start = u2(in);
      int moved = start == 0 ? 0 : layout.target(start);
      out.u2(moved).u2(layout.target(start + u2(in)) - moved).add(take(in, 6));
    }
    return out.toByteArray();
  }
}
