package io.cdcsink.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Row;
import io.cdcsink.change.Schema;
import io.cdcsink.change.Table;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.shared.PerTable;
import io.cdcsink.internal.shared.Renames;
import io.cdcsink.redis.internal.client.OwnKeys;
import io.cdcsink.sink.Naming;
import io.cdcsink.sink.Targets;
import java.nio.ByteBuffer;
import java.util.AbstractMap;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Names rows, and their owner: a short digest, kept in each guard, by which a truncate finds its
 * table's rows. It covers how the keys look, so that copies of one table under two prefixes, such
 * as those of two tenants, do not truncate each other. It ends with a mark for each of the table's
 * schema, database and origin. A trimmed envelope gives fewer, so an owner that begins another is
 * the same table.
 */
final class RowKeys {
  private static final Key SAMPLE = Key.of(new Zeros());
  private static final int OWNER_CHARACTERS = 8;
  private static final int MARK_CHARACTERS = 4;

  private final Targets targets;
  private final PerTable<List<String>> owners;

  RowKeys(Naming naming, String sinkName, Renames renames) {
    targets = new Targets((table, key) -> "Redis", naming, renames);
    owners =
        new PerTable<>(
            table ->
                renames.namesOf(table).stream()
                    .map(
                        name ->
                            digest(
                                    name.name() + "\0" + sample(naming, table, name, sinkName),
                                    OWNER_CHARACTERS)
                                + marks(name))
                    .toList());
  }

  byte[] keyOf(Change change) {
    return OwnKeys.requireNotOurs(targets.address(change).id()).getBytes(UTF_8);
  }

  String ownerOf(Table table) {
    return ownersOf(table).get(0);
  }

  /** Its owner, and then those that it has under its other names. */
  List<String> ownersOf(Table table) {
    return owners.get(table);
  }

  /** Stops a truncate that would hit the rows of another table that we have seen. */
  List<String> ownersOfTruncated(Change truncate) {
    try {
      targets.address(truncate.toBuilder().key(SAMPLE).build());
    } catch (BadChangeException cannotNameTheSample) {
      // Then the owner rests on the table's whole name, which no other table shares.
    }
    return ownersOf(truncate.table());
  }

  private static String sample(Naming naming, Table table, Table name, String sinkName) {
    try {
      return requireNonNull(naming.name(table, SAMPLE));
    } catch (RuntimeException needsARealKey) {
      return sinkName + "\0" + name;
    }
  }

  private static String marks(Table table) {
    return Stream.of(table.schema(), table.database(), table.origin())
        .filter(part -> !part.isEmpty())
        .map(part -> digest(part, MARK_CHARACTERS))
        .collect(joining());
  }

  private static String digest(String text, int characters) {
    long bits = UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).getMostSignificantBits();
    return Base64.getUrlEncoder()
        .encodeToString(ByteBuffer.allocate(Long.BYTES).putLong(bits).array())
        .substring(0, characters);
  }

  /** Has 0 in any column that a naming asks for, since a truncate does not say which there are. */
  private static final class Zeros extends Row {
    @Override
    public Map<String, @Nullable Object> toMap() {
      return new AbstractMap<>() {
        @Override
        public Set<Entry<String, @Nullable Object>> entrySet() {
          return Set.of(Map.entry("id", 0L));
        }

        @Override
        public Object get(Object column) {
          return 0L;
        }
      };
    }

    @Override
    public Schema schema() {
      return Schema.none();
    }
  }
}
