package io.cdcsink.simulation.engine;

import io.cdcsink.checkpoint.Checkpoint;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The marks on the copy's servers. */
final class StoredMarks {
  private static final Pattern OFFSET = Pattern.compile("\"offset\":(-?\\d+)");

  private final World world;
  private final List<Part> parts;
  private final Losses losses;

  /** By mark: the count of losses when a write last landed whose writer had not seen them all. */
  private final Map<String, Integer> lastBlindWrite = new HashMap<>();

  private boolean wasLowered;

  StoredMarks(World world, List<Part> parts, Losses losses) {
    this.world = world;
    this.parts = parts;
    this.losses = losses;
  }

  /**
   * Not modelled: two writes of one partition's marks that are both under way at a loss, and both
   * land after it.
   *
   * @param known by mark, the count of losses when the writer last read it
   */
  void write(Map<String, String> marks, Map<String, Integer> known) {
    if (known.keySet().stream()
        .anyMatch(id -> known.get(id) < lastBlindWrite.getOrDefault(id, 0))) {
      throw Server.UNAVAILABLE;
    }
    known.forEach(
        (id, count) -> {
          if (count < losses.count()) {
            lastBlindWrite.put(id, losses.count());
          }
        });
    losses.beforeWrite();
    for (Part part : parts) {
      marks.forEach(
          (name, mark) -> wasLowered |= offsetOf(part.marks.put(name, mark)) > offsetOf(mark));
    }
  }

  /** Whether a late write, or a former owner's, has set a mark back. That looks like a loss. */
  boolean wasLowered() {
    return wasLowered;
  }

  private static long offsetOf(String mark) {
    Matcher offset = OFFSET.matcher(mark == null ? "" : mark);
    return offset.find() ? Long.parseLong(offset.group(1)) : -1;
  }

  /**
   * Whether each partition that has begun on the table has committed marks with a witness in it,
   * and no owner may still go by marks that have none.
   */
  boolean haveWitnessesIn(String table) {
    return parts.stream()
            .flatMap(part -> part.guards.values().stream())
            .filter(guard -> guard.table().equals(table) && guard.row() != null)
            .allMatch(guard -> hasWitness(guard.partition(), table))
        && parts.stream()
            .flatMap(part -> part.marks.entrySet().stream())
            .filter(mark -> mark.getKey().endsWith("/proof") && !isCommitted(mark.getKey()))
            .allMatch(mark -> mark.getValue().contains('"' + table + '/'));
  }

  private boolean isCommitted(String proof) {
    return IntStream.range(0, world.settings.partitions())
        .mapToObj(world.checkpoints::get)
        .anyMatch(checkpoint -> checkpoint != null && proofOf(checkpoint).equals(proof));
  }

  private String proofOf(Checkpoint checkpoint) {
    return "simulation/" + checkpoint.marks().get(world.copy.name()) + "/proof";
  }

  private boolean hasWitness(int partition, String table) {
    Checkpoint checkpoint = world.checkpoints.get(partition);
    if (checkpoint == null) {
      return false;
    }
    String name = proofOf(checkpoint);
    return parts.stream()
        .map(part -> part.marks.getOrDefault(name, ""))
        .allMatch(
            mark ->
                mark.contains('"' + table + '/')
                    && offsetOf(mark) == checkpoint.position().offset());
  }
}
