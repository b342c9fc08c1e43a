package thresher;

import java.io.BufferedWriter;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** One line for each thing used, with tabs between its fields. A log that does not end in "finished" says nothing. */
final class Log {
  private static final Set<String> SHARED = Collections.newSetFromMap(new ConcurrentHashMap<>());
  private static Writer writer;
  private static volatile boolean isSpoiled;

  private Log() {}

  static void open(String folder) throws IOException {
    File logs = new File(folder, "logs");
    File file = new File(logs, Long.toString(System.nanoTime()));
    if (!file.createNewFile()) {
      throw new IOException("another JVM has this name");
    }
    writer = new BufferedWriter(new OutputStreamWriter(new FileOutputStream(file), StandardCharsets.UTF_8));
    write(System.getProperty("user.dir"));
  }

  static void write(String line) {
    try {
      writer.write(line.replace('\n', ' '));
      writer.write('\n');
    } catch (IOException problem) {
      spoil();
    }
  }

  /** For what every test of this JVM depends on. */
  static void share(String line) {
    SHARED.add(line);
  }

  static void spoil() {
    isSpoiled = true;
  }

  static void finish() {
    for (String line : SHARED) {
      write(line);
    }
    write("rest");
    write(isSpoiled ? "spoiled" : "finished");
    try {
      writer.flush();
    } catch (IOException problem) {
      // The last line is then missing.
      spoil();
    }
  }
}
