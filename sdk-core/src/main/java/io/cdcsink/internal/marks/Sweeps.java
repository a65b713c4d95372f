package io.cdcsink.internal.marks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.Change;
import io.cdcsink.change.Json;
import io.cdcsink.change.Key;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.internal.json.JsonSlice;
import io.cdcsink.internal.json.StoredJson;
import io.cdcsink.internal.shared.FullNames;
import io.cdcsink.source.FileSource;
import io.cdcsink.source.Source;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * The rows that sweeps have removed, as hashes of their keys. The log has no delete for such a row,
 * so whatever reads the log takes the row's changes from before the snapshot for deletes. The
 * record is kept among every sink's marks and in the checkpoint store, and so outlives any one of
 * them. Immutable.
 */
public final class Sweeps {
  public static final Sweeps NONE = new Sweeps(Map.of());
  public static final int MAX_KEYS = 1_000_000;

  private static final int FORMAT = 1;
  private static final String NAME = "sweeps";

  /** Each array is sorted. */
  private final Map<Snapshot, long[]> hashes;

  private record Snapshot(Table table, Version version) {}

  private Sweeps(Map<Snapshot, long[]> hashes) {
    this.hashes = hashes;
  }

  public static long hash(Key key) {
    UUID digest = UUID.nameUUIDFromBytes(key.id().getBytes(UTF_8));
    return digest.getMostSignificantBits() ^ digest.getLeastSignificantBits();
  }

  /** The record of keys that a table's snapshot lacks. */
  public static Sweeps of(Table table, Version snapshot, LongStream keys) {
    long[] sorted = keys.sorted().toArray();
    return sorted.length == 0 ? NONE : new Sweeps(Map.of(new Snapshot(table, snapshot), sorted));
  }

  public Sweeps plus(Sweeps other) {
    Map<Snapshot, long[]> both = new HashMap<>(hashes);
    other.hashes.forEach((snapshot, keys) -> both.merge(snapshot, keys, Sweeps::union));
    return new Sweeps(both);
  }

  private static long[] union(long[] one, long[] other) {
    return LongStream.concat(Arrays.stream(one), Arrays.stream(other))
        .sorted()
        .distinct()
        .toArray();
  }

  public long size() {
    return hashes.values().stream().mapToLong(keys -> keys.length).sum();
  }

  /** Whether the change writes a row that a later snapshot lacked, and that was swept. */
  public boolean covers(Change change) {
    return !hashes.isEmpty()
        && change.after() != null
        && hashes.entrySet().stream()
            .anyMatch(
                each ->
                    each.getKey().table.equals(change.table())
                        && change.version().isComparableTo(each.getKey().version)
                        && change.version().compareTo(each.getKey().version) < 0
                        && Arrays.binarySearch(each.getValue(), hash(change.key())) >= 0);
  }

  /** The delete of the row that the change wrote, at the change's version. */
  public static Change asDelete(Change change) {
    return change.toBuilder().operation(Operation.DELETE).before(change.row()).build();
  }

  /**
   * The change, or a delete if its row was swept. A sink whose filter drops deletes keeps the row.
   */
  public Change apply(Change change, Function<Change, @Nullable Change> sinkShaping) {
    if (!covers(change)) {
      return change;
    }
    Change delete = asDelete(change);
    try {
      return sinkShaping.apply(delete) == null ? change : delete;
    } catch (RuntimeException failsAgainWhenShaped) {
      return delete;
    }
  }

  /** A place that keeps the record. */
  public record Place(Mono<Sweeps> read, Function<Sweeps, Mono<Void>> write) {

    public static Place in(MarkStore store, Source source) {
      // Unnamed pipelines from files all have one name, and may share a server.
      boolean isUnnamed = source instanceof FileSource && store.pipeline().equals(source.name());
      String file =
          isUnnamed ? "-" + UUID.nameUUIDFromBytes(source.toString().getBytes(UTF_8)) : "";
      // The ending tells the sink that the mark may never have been written.
      String name = store.pipeline() + "/" + NAME + file + "/log";
      return new Place(
          Mono.defer(() -> store.marks().read(Set.of(name)))
              .flatMapIterable(parts -> parts)
              .reduce(NONE, (all, part) -> all.plus(parse(part.get(name)))),
          sweeps -> Mono.defer(() -> store.marks().write(Map.of(name, sweeps.toJson()))));
    }

    /** Under a name beside the pipeline's, which no reset touches. The store must be open. */
    public static Place in(CheckpointStore store, String pipeline) {
      String name = pipeline + "." + NAME;
      return new Place(
          Mono.defer(() -> store.load(name)).map(Sweeps::from).defaultIfEmpty(NONE),
          sweeps ->
              store.save(
                  name,
                  Map.of(
                      NAME,
                      new Checkpoint(
                          Position.at(sweeps.size()),
                          "",
                          Map.of(NAME, sweeps.toJson()),
                          Set.of()))));
    }
  }

  /** Like {@link Place#read()}, on a store that a running pipeline may have locked. */
  public static Mono<Sweeps> peek(CheckpointStore store, String pipeline) {
    return store.peek(pipeline + "." + NAME).map(Sweeps::from);
  }

  private static Sweeps from(Map<String, Checkpoint> stored) {
    Checkpoint holder = stored.get(NAME);
    return holder == null ? NONE : parse(holder.formatState().get(NAME));
  }

  /** These sweeps with all that the places know, once each place has them all. */
  public Mono<Sweeps> shareWith(List<Place> places) {
    return Flux.fromIterable(places)
        .concatMap(Place::read)
        .collectList()
        .flatMap(
            known -> {
              Sweeps all = known.stream().reduce(this, Sweeps::plus);
              return Flux.range(0, places.size())
                  .filter(i -> known.get(i).size() < all.size())
                  .concatMap(i -> places.get(i).write.apply(all))
                  .then(Mono.just(all));
            });
  }

  private String toJson() {
    List<Object> entries = new ArrayList<>();
    hashes.forEach(
        (snapshot, keys) -> {
          ByteBuffer bytes = ByteBuffer.allocate(keys.length * Long.BYTES);
          bytes.asLongBuffer().put(keys);
          entries.add(
              List.of(
                  FullNames.parts(snapshot.table),
                  snapshot.version.encode(),
                  Base64.getEncoder().encodeToString(bytes.array())));
        });
    return Json.of(new TreeMap<>(Map.of("format", FORMAT, NAME, entries))).text();
  }

  private static Sweeps parse(@Nullable String text) {
    if (text == null) {
      return NONE;
    }
    Map<Snapshot, long[]> hashes = new HashMap<>();
    JsonSlice json = StoredJson.parse(text, FORMAT, "The record of sweeps");
    for (JsonSlice entry : StoredJson.member(json, NAME).values()) {
      Table table =
          FullNames.fromParts(entry.value(0).values().stream().map(JsonSlice::text).toList());
      var stored =
          ByteBuffer.wrap(Base64.getDecoder().decode(entry.value(2).text())).asLongBuffer();
      long[] keys = new long[stored.remaining()];
      stored.get(keys);
      hashes.put(new Snapshot(table, Version.decode(entry.value(1).text())), keys);
    }
    return new Sweeps(hashes);
  }
}
