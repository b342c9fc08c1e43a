package thresher;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;

/** Writes the parts of a class file. */
final class Bytes extends ByteArrayOutputStream {
  static int u2(ByteBuffer in) {
    return in.getShort() & 0xffff;
  }

  static byte[] take(ByteBuffer in, int length) {
    byte[] taken = new byte[length];
    in.get(taken);
    return taken;
  }

  Bytes u1(int value) {
    write(value);
    return this;
  }

  Bytes u2(int value) {
    if (value > 0xffff) {
      throw new IllegalStateException("the class would grow past a limit");
    }
    return u1(value >> 8).u1(value);
  }

  Bytes u4(int value) {
    return u2(value >>> 16).u2(value & 0xffff);
  }

  Bytes add(byte[] bytes) {
    write(bytes, 0, bytes.length);
    return this;
  }

  Bytes attribute(int name, byte[] content) {
    return u2(name).u4(content.length).add(content);
  }
}
