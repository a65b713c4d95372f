package io.cdcsink.search.internal.guard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Json;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.shared.FullNames;
import io.cdcsink.internal.shared.PerTable;
import io.cdcsink.internal.shared.Renames;
import io.cdcsink.internal.shared.Sha256;
import io.cdcsink.search.internal.guard.Documents.Address;
import io.cdcsink.search.internal.mapping.InfiniteDates;
import io.cdcsink.search.internal.mapping.JsonKeys;
import io.cdcsink.search.internal.mapping.Mapping;
import io.cdcsink.search.internal.server.JsonPath;
import io.cdcsink.sink.Guard;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The stored forms: the guard in a document, and the tombstones and floors in the side index. */
public final class StoredGuards {
  public static final String FIELD = Mapping.OWN_FIELD;
  public static final String SIDE_INDEX = "cdcsink-tombstones";

  /** The members of {@link #FIELD} that serve searches, and are no part of the guard. */
  public static final Set<String> FOR_SEARCH = Set.of(InfiniteDates.MEMBER, JsonKeys.MEMBER);

  private static final String FENCE = "fence";
  private static final int FORMAT = 1;

  private static final PerTable<String> QUOTED_TABLES =
      new PerTable<>(table -> Json.of(table.toString()).text());

  private StoredGuards() {}

  /**
   * A tombstone's address uses the target's name, not the index behind it, so the tombstone
   * survives an alias swap.
   */
  public static Address tombstoneOf(Address document) {
    String routing = requireNonNullElse(document.routing(), "");
    return sideAddress(document.index() + "/" + routing.length() + "/" + routing + document.id());
  }

  /** The version of a table's last truncate. */
  public static Address floorOf(String target, Table table) {
    return sideAddress(target + " " + table);
  }

  /** No index's name holds a colon, so this is no tombstone's or floor's place. */
  public static Address markOf(String name) {
    return sideAddress(":" + name);
  }

  // A digest, since the parts together can be longer than an id may be.
  private static Address sideAddress(String name) {
    byte[] digest = Arrays.copyOf(Sha256.of(name), 18);
    return new Address(SIDE_INDEX, Base64.getUrlEncoder().encodeToString(digest), null);
  }

  /** The fence is the {@code _version} that the delete is about to get. */
  public static ByteBuffer tombstone(Address document, Table table, Guard guard, long fence) {
    Row place = Row.empty().with("target", document.index()).with("id", document.id());
    return document(
        (document.routing() == null ? place : place.with("routing", document.routing()))
            .with(FENCE, fence)
            .with("deletedAt", Instant.now().toEpochMilli()),
        table,
        guard);
  }

  /** A tombstone's fence, or 0 if there is no tombstone. */
  public static long fenceOf(Documents.Stored tombstone) {
    return tombstone instanceof Documents.Found found
            && found.row().get(FENCE) instanceof Number fence
        ? fence.longValue()
        : 0;
  }

  public static ByteBuffer floor(String target, Table table, Guard guard) {
    return document(Row.empty().with("target", target), table, guard);
  }

  public static ByteBuffer document(Row row, Table table, Guard guard) {
    return document(row, table, guard, null);
  }

  /** The row's own bytes with the guard spliced in, and the {@link JsonKeys} of these columns. */
  static ByteBuffer document(
      Row row, Table table, Guard guard, @Nullable Predicate<String> jsonColumns) {
    byte[] json = StoredRows.toJson(row);
    int end = json.length - 1;
    while (json[end - 1] == ' ' || json[end - 1] == '\t') {
      end--;
    }
    Instant time = guard.sourceTime();
    byte[] member =
        ((end == 1 ? "\"" : ",\"")
                + FIELD
                + "\":{\"format\":"
                + FORMAT
                + ",\"table\":"
                + QUOTED_TABLES.get(table)
                + ",\"version\":\""
                + guard.version().encode() // needs no escaping
                + (time == null ? "\"" : "\",\"time\":" + time.toEpochMilli())
                + member(InfiniteDates.MEMBER, InfiniteDates.of(row, json))
                + (jsonColumns == null
                    ? ""
                    : member(JsonKeys.MEMBER, JsonKeys.of(json, jsonColumns)))
                + (guard.deleted() ? ",\"deleted\":true}}" : "}}"))
            .getBytes(UTF_8);
    return ByteBuffer.allocate(end + member.length).put(json, 0, end).put(member);
  }

  private static String member(String name, Map<String, Object> values) {
    return values.isEmpty() ? "" : ",\"" + name + "\":" + Json.of(values).text();
  }

  /** Whether a document came from this table. A trimmed envelope gives only the end of its name. */
  public static boolean isFrom(Object source, Table table) {
    return FullNames.same(String.valueOf(JsonPath.at(source, FIELD, "table")), table.toString());
  }

  /** Stops if another table wrote the document or tombstone. No names ask for no check. */
  public static void requireFrom(Object source, List<Table> names, String index) {
    if (!names.isEmpty()
        && JsonPath.at(source, FIELD, "table") instanceof String other
        && names.stream().noneMatch(name -> isFrom(source, name))) {
      Object target = index.equals(SIDE_INDEX) ? JsonPath.at(source, "target") : index;
      throw Renames.clash(names.get(0), other, "index " + target);
    }
  }

  /**
   * The guard in a document's source, or null if it has none.
   *
   * @throws SetupException if it is damaged or in a newer format
   */
  public static @Nullable Guard read(Object source, String index) {
    Object guard = JsonPath.at(source, FIELD);
    if (guard == null
        || (guard instanceof Map<?, ?> own
            && !own.isEmpty()
            && FOR_SEARCH.containsAll(own.keySet()))) {
      return null;
    }
    if (JsonPath.at(guard, "format") instanceof Number format && format.longValue() > FORMAT) {
      throw new SetupException(
          "a guard in index %s has format %s, and this release reads up to %d. Upgrade cdcsink"
              .formatted(index, format, FORMAT));
    }
    try {
      return new Guard(
          Version.decode(String.valueOf(JsonPath.at(guard, "version"))),
          JsonPath.at(guard, "time") instanceof Number time
              ? Instant.ofEpochMilli(time.longValue())
              : null,
          Objects.equals(JsonPath.at(guard, "deleted"), true));
    } catch (IllegalArgumentException e) {
      throw new SetupException(
          "a document in index %s has a damaged %s field. Remove the field to let the document be replaced"
              .formatted(index, FIELD),
          e);
    }
  }
}
