package thresher;

import static thresher.Bytes.take;
import static thresher.Bytes.u2;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/** Just enough of the class file format to add code to methods: The Java Virtual Machine Specification, chapter 4. */
final class ClassFile {
  /** The size of each kind of constant, by its tag. */
  private static final int[] SIZES = {-1, 0, -1, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, -1, -1, 3, 2, 4, 4, 2, 2};

  private static final int LDC_W = 0x13;
  private static final int ALOAD_0 = 0x2a;
  private static final int INVOKESTATIC = 0xb8;

  final int version;
  private final byte[] bytes;
  private final String[] texts;
  private final int poolEnd;
  private final int methodsStart;
  private final Bytes added = new Bytes();
  private final Map<String, Integer> known = new HashMap<>();
  private int constants;
  private String sourceFile = "";

  ClassFile(byte[] bytes) {
    this.bytes = bytes;
    version = u2(at(6));
    ByteBuffer in = at(8);
    constants = u2(in);
    texts = new String[constants];
    for (int index = 1; index < constants; index++) {
      int tag = in.get();
      byte[] content = take(in, tag == 1 ? u2(in) : SIZES[tag]);
      texts[index] = tag == 1 ? new String(content, StandardCharsets.UTF_8) : null;
      // A long or a double takes two places.
      index += SIZES[tag] == 8 ? 1 : 0;
    }
    poolEnd = bytes.length - in.remaining();
    // Its flags, its name and its superclass, and then its interfaces and its fields.
    take(in, 6);
    take(in, 2 * u2(in));
    skipMembers(in);
    methodsStart = bytes.length - in.remaining();
    skipMembers(in);
    for (int count = u2(in); count > 0; count--) {
      String name = text(u2(in));
      byte[] content = take(in, in.getInt());
      sourceFile = name.equals("SourceFile") ? text(u2(ByteBuffer.wrap(content))) : sourceFile;
    }
  }

  String sourceFile() {
    return sourceFile;
  }

  String text(int index) {
    return texts[index];
  }

  /** The class with each method edited as the planner says. It answers null to leave one alone. */
  byte[] edit(Function<Code, Edit> planner) {
    ByteBuffer in = at(methodsStart);
    int methods = u2(in);
    Bytes out = new Bytes().u2(methods);
    for (; methods > 0; methods--) {
      // Its flags, its name, its descriptor, and how many attributes it has.
      int[] head = {u2(in), u2(in), u2(in), u2(in)};
      out.u2(head[0]).u2(head[1]).u2(head[2]).u2(head[3]);
      for (int count = head[3]; count > 0; count--) {
        int name = u2(in);
        byte[] content = take(in, in.getInt());
        Code code = text(name).equals("Code") ? new Code(this, text(head[1]), text(head[2]), content) : null;
        Edit edit = code == null ? null : planner.apply(code);
        out.attribute(name, edit == null ? content : code.apply(edit));
      }
    }
    return new Bytes()
        .add(Arrays.copyOf(bytes, 8))
        .u2(constants)
        .add(Arrays.copyOfRange(bytes, 10, poolEnd))
        .add(added.toByteArray())
        .add(Arrays.copyOfRange(bytes, poolEnd, methodsStart))
        .add(out.toByteArray())
        .add(take(in, in.remaining()))
        .toByteArray();
  }

  /** Calls a method of {@link Probe} with a number. */
  byte[] call(String method, int number) {
    int constant = constant("#" + number, new Bytes().u1(3).u4(number));
    return new Bytes().u1(LDC_W).u2(constant).u1(INVOKESTATIC).u2(method("Probe", method, "(I)V")).u2(0).toByteArray();
  }

  /** Calls a method of {@link Outside} with one of the first four locals, or with nothing. */
  byte[] callOutside(String method, int local) {
    int target = method("Outside", method, local < 0 ? "()V" : "(Ljava/lang/Object;)V");
    return new Bytes().u1(local < 0 ? 0 : ALOAD_0 + local).u1(INVOKESTATIC).u2(target).toByteArray();
  }

  int utf8(String text) {
    return constant(text, new Bytes().u1(1).u2(text.length()).add(text.getBytes(StandardCharsets.UTF_8)));
  }

  int type(String name) {
    return constant("class " + name, new Bytes().u1(7).u2(utf8(name)));
  }

  private int method(String owner, String name, String descriptor) {
    int signature = constant(name + descriptor, new Bytes().u1(12).u2(utf8(name)).u2(utf8(descriptor)));
    return constant(owner + "." + name, new Bytes().u1(10).u2(type("thresher/" + owner)).u2(signature));
  }

  private int constant(String key, Bytes content) {
    if (!known.containsKey(key)) {
      added.add(content.toByteArray());
      known.put(key, constants++);
    }
    return known.get(key);
  }

  private ByteBuffer at(int offset) {
    return ByteBuffer.wrap(bytes, offset, bytes.length - offset);
  }

  private static void skipMembers(ByteBuffer in) {
    for (int members = u2(in); members > 0; members--) {
      take(in, 6);
      for (int count = u2(in); count > 0; count--) {
        u2(in);
        take(in, in.getInt());
      }
    }
  }
}
