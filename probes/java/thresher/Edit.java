package thresher;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** Code to add to a method. Each piece is a multiple of four bytes long, so that no switch loses its alignment. */
final class Edit {
  byte[] entry = {};
  /** Runs before each return, and before an exception leaves. */
  byte[] exit = {};

  final Map<Integer, byte[]> inside = new HashMap<>();

  void onEntry(byte[] code) {
    entry = join(entry, code);
  }

  void onExit(byte[] code) {
    exit = join(exit, code);
  }

  void before(int offset, byte[] code) {
    inside.put(offset, code);
  }

  static byte[] join(byte[] first, byte[] second) {
    byte[] both = Arrays.copyOf(first, first.length + second.length);
    System.arraycopy(second, 0, both, first.length, second.length);
    return both;
  }
}
