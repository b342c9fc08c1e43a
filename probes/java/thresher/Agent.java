package thresher;

import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;

/** Traces the tests of one JVM. It keeps to Java 8, and is compiled by the project's own JDK. */
public final class Agent implements ClassFileTransformer {
  private final Plan plan;

  private Agent(Plan plan) {
    this.plan = plan;
  }

  public static void premain(String folder, Instrumentation instrumentation) {
    // Maven hands the agent to every JVM that it starts, and to its own.
    String command = System.getProperty("sun.java.command", "");
    if (!command.matches("(?s).*(surefirebooter|ForkedBooter|GradleWorkerMain).*")) {
      return;
    }
    try {
      Plan plan = new Plan(folder);
      Log.open(folder);
      Outside.start(plan);
      // Those that can retransform come last, so JaCoCo sees each class as it is on disk.
      instrumentation.addTransformer(new Agent(plan), true);
      for (Class<?> loaded : instrumentation.getAllLoadedClasses()) {
        if (Hooks.isHooked(loaded.getName().replace('.', '/'))) {
          instrumentation.retransformClasses(loaded);
        }
      }
      Runtime.getRuntime().addShutdownHook(new Thread(Probe::finish, "thresher"));
    } catch (IOException | UnmodifiableClassException | RuntimeException | LinkageError problem) {
      Log.spoil();
    }
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
    if (name == null) {
      return null;
    }
    try {
      if (Hooks.sharesEverything(name)) {
        Log.share("entangled");
      }
      if (Hooks.isHooked(name)) {
        ClassFile file = new ClassFile(bytes);
        return file.edit(method -> Hooks.editFor(file, name, method));
      }
      return loader != null && plan.owns(name) ? trace(loader, name, bytes) : null;
    } catch (RuntimeException problem) {
      if (Hooks.isHooked(name)) {
        Log.spoil();
      }
      Log.share("whole\t" + name);
      return null;
    }
  }

  private byte[] trace(ClassLoader loader, String name, byte[] bytes) {
    if (!seesProbe(loader)) {
      throw new IllegalStateException("its loader cannot see the probe");
    }
    ClassFile file = new ClassFile(bytes);
    String source = name.substring(0, name.lastIndexOf('/') + 1) + file.sourceFile();
    return file.edit(method -> editFor(file, name + "\t" + source, plan.fillingsIn(source), method));
  }

  private static Edit editFor(ClassFile file, String place, int[] fillings, Code method) {
    if (method.name.equals("$jacocoInit")) {
      return null;
    }
    int cell = Probe.cellFor("code\t" + place + "\t" + method.firstLine());
    Edit edit = new Edit();
    edit.onEntry(file.call("enter", cell));
    // A constructor cannot be wrapped in a handler until it has called that of its superclass.
    if (method.name.equals("<init>")) {
      return edit;
    }
    int keeper = -1;
    if (method.name.equals("<clinit>")) {
      keeper = Probe.keeperFor(place + "\t0");
      edit.onEntry(file.call("arrive", keeper));
      edit.onEntry(file.call("fill", keeper));
      edit.onExit(file.call("leave", keeper));
      return edit;
    }
    for (int line : fillings) {
      for (int offset : method.offsetsOf(line)) {
        if (keeper < 0) {
          keeper = Probe.keeperFor(place + "\t" + line);
          edit.onEntry(file.call("arrive", keeper));
          edit.onExit(file.call("leave", keeper));
        }
        // The keeper may be the class, as for a lambda in a field, and the method is then a part of its result.
        edit.before(offset, Edit.join(file.call("fill", keeper), file.call("enter", cell)));
      }
    }
    return edit;
  }

  /** Some loaders, such as OSGi's, hide the boot class path. */
  private static boolean seesProbe(ClassLoader loader) {
    try {
      return Class.forName("thresher.Probe", false, loader) == Probe.class;
    } catch (ClassNotFoundException hidden) {
      return false;
    }
  }
}
