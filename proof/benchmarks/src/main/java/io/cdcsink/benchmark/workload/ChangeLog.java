package io.cdcsink.benchmark.workload;

import com.fasterxml.jackson.databind.JsonNode;
import io.cdcsink.source.SourceRecord;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A workload's records, the same every time, and the rows that a right copy holds after them. */
public final class ChangeLog {
  private static final double DELETE_SHARE = 0.05;
  private static final int NO_ROW = -1;

  private final Workload workload;
  private final Map<String, Origin> origins = new HashMap<>();

  // By place in the log. A change's number is the place of its first copy.
  private final int[] changes;
  private final int[] keys;
  private final char[] operations;

  private final int[] lastChangeOfKey;

  private record Origin(String topic, Envelopes envelopes) {}

  public ChangeLog(Workload workload) {
    this.workload = workload;
    changes = new int[workload.changes()];
    keys = new int[changes.length];
    operations = new char[changes.length];
    lastChangeOfKey = new int[workload.keys()];
    Arrays.fill(lastChangeOfKey, NO_ROW);
    var random = new SplittableRandom(7);
    IntUnaryOperator keyAt = keysByPlace(workload, random);
    double deleteShare = workload.pattern() == KeyPattern.HOT ? DELETE_SHARE : 0;
    for (int place = 0; place < changes.length; place++) {
      if (place > 0 && random.nextDouble() < workload.lateShare()) {
        changes[place] = changes[random.nextInt(place)];
        continue;
      }
      int key = keyAt.applyAsInt(place);
      boolean exists = lastChangeOfKey[key] != NO_ROW;
      boolean delete = exists && random.nextDouble() < deleteShare;
      changes[place] = place;
      keys[place] = key;
      operations[place] = delete ? 'd' : exists ? 'u' : 'c';
      lastChangeOfKey[key] = delete ? NO_ROW : place;
    }
  }

  private static IntUnaryOperator keysByPlace(Workload workload, SplittableRandom random) {
    return switch (workload.pattern()) {
      case NEW -> place -> place;
      case UPDATES -> {
        int[] shuffled = new int[workload.changes()];
        for (int place = 0; place < shuffled.length; place++) {
          int other = random.nextInt(place + 1);
          shuffled[place] = shuffled[other];
          shuffled[other] = place % workload.keys();
        }
        yield place -> shuffled[place];
      }
      case HOT -> {
        double[] zipf =
            IntStream.rangeClosed(1, workload.keys()).mapToDouble(rank -> 1.0 / rank).toArray();
        Arrays.parallelPrefix(zipf, Double::sum);
        yield place -> draw(zipf, random);
      }
    };
  }

  private static int draw(double[] cumulative, SplittableRandom random) {
    int found =
        Arrays.binarySearch(cumulative, random.nextDouble(cumulative[cumulative.length - 1]));
    return found >= 0 ? found : -found - 1;
  }

  public Workload workload() {
    return workload;
  }

  /** The key of the record at this place in the log. */
  public int keyAt(int place) {
    return keys[changes[place]];
  }

  public SourceRecord record(int place) {
    int change = changes[place];
    int key = keys[change];
    char operation = operations[change];
    Origin origin =
        origins.computeIfAbsent(
            workload.tableOf(key),
            table -> new Origin(workload.topicOf(table), new Envelopes(workload, table)));
    String before = operation == 'd' ? "{\"id\":" + key + "}" : "null";
    String after = operation == 'd' ? "null" : Rows.of(key, change, workload.columns()).toString();
    return new SourceRecord(
        origin.topic,
        place,
        origin.envelopes.key(key),
        origin.envelopes.value(change, operation, before, after),
        List.of());
  }

  /** Whether the key has a row at the end of the log. */
  public boolean hasRow(int key) {
    return lastChangeOfKey[key] != NO_ROW;
  }

  /** Whether the found row is the key's last row. A deleted key must have none. */
  public boolean isRight(int key, @Nullable JsonNode found) {
    int change = lastChangeOfKey[key];
    return change == NO_ROW
        ? found == null
        : found != null && Rows.same(Rows.of(key, change, workload.columns()), found);
  }
}
