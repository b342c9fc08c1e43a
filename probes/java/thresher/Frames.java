package thresher;

import static thresher.Bytes.u2;

import java.nio.ByteBuffer;

/** A StackMapTable with its offsets moved. Each frame is written in the form that holds any distance. */
final class Frames {
  private static final int ONE_ON_STACK = 247;
  private static final int SAME = 251;
  private static final int FULL = 255;
  private static final int OBJECT = 7;
  private static final int UNINITIALIZED = 8;

  private final Bytes out = new Bytes();
  private final ByteBuffer in;
  private final Layout layout;
  private int count;
  private int last = -1;

  Frames(byte[] table, Layout layout) {
    in = ByteBuffer.wrap(table);
    this.layout = layout;
    for (int left = u2(in), offset = -1; left > 0; left--) {
      int tag = in.get() & 0xff;
      offset += 1 + (tag < 128 ? tag % 64 : u2(in));
      int kind = tag < 64 ? SAME : tag < 128 ? ONE_ON_STACK : tag;
      start(kind, layout.target(offset));
      if (kind == FULL) {
        copyList();
        copyList();
      } else {
        copyTypes(kind == ONE_ON_STACK ? 1 : kind - SAME);
      }
    }
  }

  /** No locals, and the exception on the stack. */
  void addHandler(int offset, int throwable) {
    start(FULL, offset);
    out.u2(0).u2(1).u1(OBJECT).u2(throwable);
  }

  byte[] toByteArray() {
    return new Bytes().u2(count).add(out.toByteArray()).toByteArray();
  }

  private void start(int kind, int offset) {
    out.u1(kind).u2(offset - last - 1);
    last = offset;
    count++;
  }

  private void copyList() {
    int length = u2(in);
    out.u2(length);
    copyTypes(length);
  }

  private void copyTypes(int length) {
    for (int left = length; left > 0; left--) {
      int tag = in.get();
      out.u1(tag);
      if (tag == OBJECT) {
        out.u2(u2(in));
      } else if (tag == UNINITIALIZED) {
        out.u2(layout.place(u2(in)));
      }
    }
  }
}
