package thresher;

import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The methods of the JDK and of the test frameworks that tell the probe something. */
final class Hooks {
  /** A class, its methods by name and descriptor, the local to pass, and what to call with it. */
  private static final String[][] ROWS = {
    {"java/io/FileInputStream", "<init>\\(Ljava/io/File;.*", "1", "read"},
    {"java/io/RandomAccessFile", "<init>\\(Ljava/io/File;.*", "1", "read"},
    {"java/util/zip/ZipFile", "<init>\\(Ljava/io/File;.*", "1", "read"},
    {"java/io/File", "(exists|isFile|isDirectory|canRead|length|lastModified)\\(.*", "0", "probe"},
    {"java/io/File", "list(Files)?\\(.*", "0", "list"},
    {"java/nio/channels/FileChannel", "open\\(Ljava/nio/file/Path;.*", "0", "read"},
    {"java/nio/channels/AsynchronousFileChannel", "open\\(Ljava/nio/file/Path;.*", "0", "read"},
    {"java/nio/file/Files", "(newInputStream|newByteChannel|copy)\\(Ljava/nio/file/Path;.*", "0", "read"},
    {"java/nio/file/Files", "(exists|notExists|is\\w+|readAttributes)\\(Ljava/nio/file/Path;.*", "0", "probe"},
    {"java/nio/file/Files", "(newDirectoryStream|list)\\(Ljava/nio/file/Path;.*", "0", "list"},
    {"java/lang/ClassLoader", "getResource\\(Ljava/lang/String;.*", "1", "resource"},
    {"java/lang/ClassLoader", "getResources\\(Ljava/lang/String;.*", "1", "resources"},
    {"java/lang/Module", "getResourceAsStream\\(Ljava/lang/String;.*", "1", "resource"},
    {"jdk/internal/loader/BuiltinClassLoader", "findResource(AsStream)?\\((Ljava/lang/String;){2}.*", "2", "resource"},
    {"java/lang/System", "getenv\\(Ljava/lang/String;.*", "0", "variable"},
    {"java/lang/ProcessBuilder", "start\\(\\).*", "0", "program"},
    {"java/net/Socket", "connect\\(.*", "0", "network"},
    {"sun/nio/ch/SocketChannelImpl", "connect\\(.*", "0", "network"},
    {"org/junit/platform/launcher/core/ExecutionListenerAdapter", "executionStarted\\(.*", "1", "started"},
    {"org/junit/platform/launcher/core/ExecutionListenerAdapter", "executionFinished\\(.*", "1", "finished"},
    {"org/apache/maven/surefire/junit4/JUnit4Provider", "execute\\(Ljava/lang/Class;.*", "0", "run"},
    {"org/junit/runners/ParentRunner", "run\\(Lorg/junit/runner/notification/RunNotifier;.*", "0", "run"},
  };

  /** With these, one test class gets the objects that were made for another, and no filling shows that. */
  private static final List<String> ENTANGLING =
      Arrays.asList(
          "org/springframework/test/context/TestContextManager",
          "io/quarkus/test/junit/QuarkusTestExtension",
          "io/micronaut/test/extensions/AbstractMicronautExtension");

  private static final Set<String> HOOKED = new HashSet<>();

  static {
    for (String[] row : ROWS) {
      HOOKED.add(row[0]);
    }
  }

  private Hooks() {}

  static boolean isHooked(String name) {
    return HOOKED.contains(name);
  }

  static boolean sharesEverything(String name) {
    return ENTANGLING.contains(name);
  }

  static Edit editFor(ClassFile file, String name, Code method) {
    for (String[] row : ROWS) {
      if (row[0].equals(name) && (method.name + method.descriptor).matches(row[1])) {
        Edit edit = new Edit();
        edit.onEntry(file.callOutside(row[3], Integer.parseInt(row[2])));
        if (row[3].equals("run")) {
          edit.onExit(file.callOutside("ran", -1));
        }
        return edit;
      }
    }
    return null;
  }
}
