package thresher;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Entering a method stamps its cell with the present epoch. Each span starts a new epoch, and at its end has used every
 * cell whose stamp is no older. So spans may nest and overlap.
 */
public final class Probe {
  private static final int CELLS = 1 << 18;
  /** A cache that is filled this often in one test class with nothing new is not watched for the rest of that class. */
  private static final int IDLE_FILLINGS = 2000;

  private static final Object LOCK = new Object();
  private static final int[] STAMPS = new int[CELLS];
  private static final Span[] KEEPERS = new Span[CELLS];
  private static final List<String> NAMES = new ArrayList<>();
  private static final Map<String, Integer> NUMBERS = new HashMap<>();
  private static final Map<String, Span> RUNNING = new HashMap<>();
  private static final Span REST = new Span();
  private static volatile int epoch = 1;
  private static int keeperCount;
  private static int testCount;

  /** A test class, a method that keeps results, or the time between tests. */
  private static final class Span {
    final BitSet logged = new BitSet();
    String last = "rest";
    int since = 1;
    int depth;
    int idle;
    int idleDuring;
  }

  private Probe() {}

  public static void enter(int cell) {
    int now = epoch;
    if (STAMPS[cell] != now) {
      STAMPS[cell] = now;
    }
  }

  /** A method that keeps results calls this as it starts, fill where the work begins, and leave as it ends. */
  public static void arrive(int keeper) {
    Span span = KEEPERS[keeper];
    synchronized (span) {
      span.depth++;
    }
  }

  public static void fill(int keeper) {
    Span span = KEEPERS[keeper];
    if (span.since != 0 || (span.idle >= IDLE_FILLINGS && span.idleDuring == testCount)) {
      return;
    }
    synchronized (LOCK) {
      span.since = span.since == 0 ? ++epoch : span.since;
    }
  }

  public static void leave(int keeper) {
    Span span = KEEPERS[keeper];
    synchronized (span) {
      if (--span.depth > 0 || span.since == 0) {
        return;
      }
      synchronized (LOCK) {
        span.idle = span.idleDuring == testCount ? span.idle : 0;
        span.idleDuring = testCount;
        span.idle += write(span) ? 0 : 1;
        span.since = 0;
      }
    }
  }

  static int cellFor(String name) {
    synchronized (LOCK) {
      Integer known = NUMBERS.get(name);
      if (known != null) {
        return known;
      }
      if (NAMES.size() == CELLS) {
        Log.spoil();
        return 0;
      }
      NUMBERS.put(name, NAMES.size());
      NAMES.add(name);
      return NAMES.size() - 1;
    }
  }

  static int keeperFor(String place) {
    Span span = new Span();
    span.last = "saved\t" + place;
    span.since = 0;
    synchronized (LOCK) {
      KEEPERS[keeperCount] = span;
      return keeperCount++;
    }
  }

  static boolean isTesting() {
    synchronized (LOCK) {
      return !RUNNING.isEmpty();
    }
  }

  static void begin(String testClass) {
    synchronized (LOCK) {
      if (RUNNING.isEmpty()) {
        write(REST);
      }
      Span span = RUNNING.get(testClass);
      if (span == null) {
        span = new Span();
        span.last = "test\t" + testClass;
        span.since = ++epoch;
        RUNNING.put(testClass, span);
        testCount++;
      }
      span.depth++;
    }
  }

  static void end(String testClass) {
    synchronized (LOCK) {
      Span span = RUNNING.get(testClass);
      if (span != null && --span.depth == 0) {
        RUNNING.remove(testClass);
        REST.since = ++epoch;
        if (!write(span)) {
          Log.write(span.last);
        }
      }
    }
  }

  static void finish() {
    synchronized (LOCK) {
      if (RUNNING.isEmpty()) {
        write(REST);
        Log.finish();
      }
    }
  }

  /** Logs what the span has used and has not logged before, and then its own line. */
  private static boolean write(Span span) {
    boolean isNew = false;
    for (int cell = 0, count = NAMES.size(), since = span.since; cell < count; cell++) {
      if (STAMPS[cell] >= since && !span.logged.get(cell)) {
        span.logged.set(cell);
        Log.write(NAMES.get(cell));
        isNew = true;
      }
    }
    if (isNew) {
      Log.write(span.last);
    }
    return isNew;
  }
}
