package io.cdcsink.redis.internal.guard;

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
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Names a table's rows and their owner. The owner is a short digest in each guard, by which a
 * truncate finds its table's rows. The digest covers how the keys look, so that copies of one table
 * under two prefixes, such as those of two tenants, do not truncate each other. A shorter digest
 * follows for each of the table's schema, database and origin. A trimmed envelope gives fewer of
 * those, so an owner that begins another owner is the same table.
 */
public final class RowKeys {
  private static final Key SAMPLE = Key.of(new Zeros());
  private static final int OWNER_CHARACTERS = 8;
  private static final int QUALIFIER_CHARACTERS = 4;
  private static final Pattern NAMES_A_ROW = Pattern.compile("\\{(id}|key\\.)");
  private static final String ANY_ID = "\0";

  private final Targets targets;
  private final PerTable<OfTable> tables;

  /** {@code isTemplate} says that the naming is made of templates, with no function of a user's. */
  public RowKeys(Naming naming, boolean isTemplate, String sinkName, Renames renames) {
    targets = new Targets((table, key) -> "Redis", naming, renames::namesOf);
    tables =
        new PerTable<>(
            table ->
                new OfTable(
                    renames.namesOf(table).stream()
                        .map(name -> owner(name, sample(naming, table, name, sinkName)))
                        .toList(),
                    isTemplate ? prefix(naming, table) : null));
  }

  /** Parses a target, and adds ":{id}" if the target names no row. */
  public static Naming template(String target) {
    Naming asWritten = Naming.template(target);
    return NAMES_A_ROW.matcher(target.replace("{{", "")).find()
        ? asWritten
        : Naming.template(target + (target.endsWith(":") ? "{id}" : ":{id}"));
  }

  public OfTable of(Table table) {
    return tables.get(table);
  }

  /** The names that are worked out once for a table. */
  public final class OfTable {
    private final List<String> owners;
    private final @Nullable String prefix;
    private volatile boolean hasNoRival;

    private OfTable(List<String> owners, @Nullable String prefix) {
      this.owners = owners;
      this.prefix = prefix;
    }

    public String owner() {
      return owners.get(0);
    }

    /** The table's owner, and then the owners that the table has under its other names. */
    public List<String> owners() {
      return owners;
    }

    public byte[] keyOf(Change change) {
      if (prefix != null && hasNoRival && !change.key().isNone()) {
        return OwnKeys.requireNotOurs(prefix.concat(change.key().id())).getBytes(UTF_8);
      }
      String key = targets.address(change).id();
      hasNoRival = true;
      return OwnKeys.requireNotOurs(key).getBytes(UTF_8);
    }
  }

  /** The text before the id, if the table's keys are a fixed text and then the id. */
  private static @Nullable String prefix(Naming template, Table table) {
    try {
      String key = template.name(table, Key.ofText(ANY_ID));
      int id = key.indexOf(ANY_ID);
      return id >= 0 && id == key.length() - 1 && !key.equals(template.name(table, Key.ofText("")))
          ? key.substring(0, id)
          : null;
    } catch (BadChangeException needsKeyColumns) {
      return null;
    }
  }

  /** Stops a truncate that would hit the rows of another table that we have seen. */
  public List<String> ownersOfTruncated(Change truncate) {
    try {
      targets.address(truncate.toBuilder().key(SAMPLE).build());
    } catch (BadChangeException cannotNameTheSample) {
      // Then the owner rests on the table's whole name, which no other table shares.
    }
    return of(truncate.table()).owners();
  }

  private static String sample(Naming naming, Table table, Table name, String sinkName) {
    try {
      return requireNonNull(naming.name(table, SAMPLE));
    } catch (RuntimeException needsARealKey) {
      return sinkName + "\0" + name;
    }
  }

  private static String owner(Table table, String sampleKey) {
    return digest(table.name() + "\0" + sampleKey, OWNER_CHARACTERS)
        + Stream.of(table.schema(), table.database(), table.origin())
            .filter(part -> !part.isEmpty())
            .map(part -> digest(part, QUALIFIER_CHARACTERS))
            .collect(joining());
  }

  private static String digest(String text, int characters) {
    long bits = UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).getMostSignificantBits();
    return Base64.getUrlEncoder()
        .encodeToString(ByteBuffer.allocate(Long.BYTES).putLong(bits).array())
        .substring(0, characters);
  }

  /** Has 0 in any column that a naming asks for, since a truncate names no key columns. */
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
