package thresher;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What thresher says of the project: its root, and then a line for each package and each source that keeps results. */
final class Plan {
  final String root;
  private final Set<String> packages = new HashSet<>();
  private final Map<String, int[]> fillings = new HashMap<>();

  Plan(String folder) throws IOException {
    List<String> lines = Files.readAllLines(Paths.get(folder, "plan"));
    root = lines.get(0);
    for (String line : lines.subList(1, lines.size())) {
      String[] fields = line.split("\t", -1);
      if (fields[0].equals("package")) {
        packages.add(fields[1]);
        continue;
      }
      int[] numbers = new int[fields.length - 2];
      for (int at = 0; at < numbers.length; at++) {
        numbers[at] = Integer.parseInt(fields[at + 2]);
      }
      Arrays.sort(numbers);
      fillings.put(fields[1], numbers);
    }
  }

  boolean owns(String internalName) {
    return packages.contains(internalName.substring(0, Math.max(internalName.lastIndexOf('/'), 0)));
  }

  int[] fillingsIn(String source) {
    return fillings.getOrDefault(source, new int[0]);
  }
}
