package thresher;

import java.io.File;
import java.lang.reflect.Method;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;

/** What {@link Hooks} calls. None of it may throw, or be heard calling a hooked method itself. */
public final class Outside {
  private static final String OPTIONS = "JAVA_TOOL_OPTIONS";
  private static final ThreadLocal<Boolean> IS_BUSY = new ThreadLocal<>();
  private static final ThreadLocal<Deque<String>> RUNNING = ThreadLocal.withInitial(ArrayDeque::new);
  private static Plan plan;

  private Outside() {}

  static void start(Plan given) {
    plan = given;
    // The classes that a hook needs are loaded now, since loading one later would call the hook.
    probe(new File(given.root, "."));
    // So are those that adding a hook needs: the table, the parts of its patterns, and an edit.
    Hooks.isHooked("");
    "".matches("(a|\\w+)\\(.*");
    new Edit();
  }

  public static void read(Object file) {
    noteFile("read", file);
  }

  public static void probe(Object file) {
    noteFile("probe", file);
  }

  public static void list(Object file) {
    noteFile("list", file);
  }

  public static void resource(Object name) {
    note("resource\t" + name);
  }

  public static void resources(Object name) {
    note("resources\t" + name);
  }

  public static void variable(Object name) {
    Probe.enter(Probe.cellFor("variable\t" + name));
  }

  /** The runner's own connection to its build tool is no test's. */
  public static void network(Object socket) {
    if (Probe.isTesting()) {
      Probe.enter(Probe.cellFor("network"));
    }
  }

  public static void program(Object object) {
    ProcessBuilder builder = (ProcessBuilder) object;
    // A JVM says on stderr that it has picked the variable up, and a test may compare that.
    String options = builder.environment().get(OPTIONS);
    String rest = options == null ? null : options.replaceFirst("^\"-javaagent:[^\"]*thresher[^\"]*\" ?", "");
    if (rest != null && rest.isEmpty()) {
      builder.environment().remove(OPTIONS);
    } else if (rest != null) {
      builder.environment().put(OPTIONS, rest);
    }
    String command = String.valueOf(builder.command());
    // Mockito starts a JVM only to attach its agent.
    if (Probe.isTesting() && !command.contains("net.bytebuddy.agent.Attacher")) {
      Probe.enter(Probe.cellFor("program\t" + command.replaceAll("[\\[\\],\t]", "")));
    }
  }

  public static void started(Object descriptor) {
    String testClass = classOf(descriptor);
    if (testClass != null) {
      Probe.begin(testClass);
    }
  }

  public static void finished(Object descriptor) {
    String testClass = classOf(descriptor);
    if (testClass != null) {
      Probe.end(testClass);
    }
  }

  /** Gets a test class, or JUnit 4's runner for one. */
  public static void run(Object subject) {
    Object name = subject instanceof Class ? ((Class<?>) subject).getName() : ask(ask(subject, "getTestClass"), "getName");
    RUNNING.get().push(String.valueOf(name));
    Probe.begin(String.valueOf(name));
  }

  public static void ran() {
    Probe.end(RUNNING.get().poll());
  }

  /** Null for a descriptor of the JUnit Platform that is no class. */
  private static String classOf(Object descriptor) {
    Object found = ask(descriptor, "getSource");
    Object source = found == null ? null : ((Optional<?>) found).orElse(null);
    boolean isClass = source != null && source.getClass().getName().endsWith(".ClassSource");
    return isClass ? (String) ask(source, "getClassName") : null;
  }

  private static Object ask(Object subject, String name) {
    try {
      Method method = subject.getClass().getMethod(name);
      method.setAccessible(true);
      return method.invoke(subject);
    } catch (ReflectiveOperationException | RuntimeException problem) {
      Log.spoil();
      return null;
    }
  }

  private static void noteFile(String kind, Object file) {
    String path = "";
    if (file instanceof File) {
      path = ((File) file).getAbsolutePath();
    } else if (file instanceof Path && ((Path) file).getFileSystem() == FileSystems.getDefault()) {
      path = ((Path) file).toAbsolutePath().toString();
    }
    if (path.startsWith(plan.root) && !path.endsWith(".class")) {
      note(kind + "\t" + path);
    }
  }

  /** A library may keep what it has read where no filling shows that, and so does ResourceBundle. */
  private static void note(String line) {
    if (IS_BUSY.get() != null) {
      return;
    }
    IS_BUSY.set(true);
    try {
      if (isAskedByProject()) {
        Probe.enter(Probe.cellFor(line));
      } else {
        Log.share(line);
      }
    } finally {
      IS_BUSY.remove();
    }
  }

  private static boolean isAskedByProject() {
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      String name = frame.getClassName();
      if (name.startsWith("java.util.ResourceBundle") || name.startsWith("java.util.logging")) {
        return false;
      }
      if (!isPlumbing(name)) {
        return plan.owns(name.replace('.', '/'));
      }
    }
    return false;
  }

  private static boolean isPlumbing(String name) {
    return name.startsWith("java.")
        || name.startsWith("jdk.")
        || name.startsWith("sun.")
        || name.startsWith("thresher.")
        || name.startsWith("org.apache.commons.io.")
        || name.startsWith("com.google.common.io.");
  }
}
