package io.cdcsink.search.internal.document;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.shared.Renames;
import io.cdcsink.internal.shared.Sha256;
import io.cdcsink.search.internal.guard.Documents.Address;
import io.cdcsink.sink.Naming;
import io.cdcsink.sink.Targets;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Works out where a change's document is, and checks first what would fail a whole request. */
public final class Addresses {
  private static final int MAX_ID_BYTES = 512;
  private static final int MAX_INDEX_BYTES = 255;
  // Elasticsearch's own rules, which also keep a name from being read as a pattern or a list.
  private static final String FORBIDDEN_CHARACTERS = "\\\\/*?\"<>|,#:\\s\\p{Cntrl}";
  private static final Pattern FORBIDDEN = Pattern.compile("[" + FORBIDDEN_CHARACTERS + "]");
  private static final Pattern INDEX =
      Pattern.compile("(?!cdcsink-|[-_+.])[^" + FORBIDDEN_CHARACTERS + "]+");

  private final Targets targets;
  private final Renames renames;

  // Spares most changes the check of their target's name.
  private volatile String lastValidName = "a";
  private final @Nullable Naming routing;

  public record Settings(Naming index, Naming id, @Nullable Naming routing, Renames renames) {}

  public Addresses(Settings settings) {
    Naming index = (table, key) -> indexName(settings.index.name(table, key), table);
    targets = new Targets(index, settings.id, settings.renames::namesOf);
    renames = settings.renames;
    routing = settings.routing;
  }

  public Address of(Change change) {
    Targets.Address address = targets.address(change);
    String id =
        address.id().isEmpty() || !fits(address.id(), MAX_ID_BYTES)
            ? "sha256-" + HexFormat.of().formatHex(Sha256.of(address.id()))
            : address.id();
    String route = routing == null ? "" : Targets.name(routing, change.table(), change.key());
    return new Address(address.target(), id, route.isEmpty() ? null : route);
  }

  /**
   * Replaces the characters from a table's name that an index's name cannot hold. The rest of a
   * target is the user's to get right.
   */
  private String indexName(String target, Table table) {
    if (target.equals(lastValidName)) {
      return target;
    }
    String index = target.toLowerCase(Locale.ROOT);
    if (INDEX.matcher(index).matches()) {
      lastValidName = index;
      return index;
    }
    for (String name : List.of(table.name(), table.schema(), table.database(), table.origin())) {
      String part = name.toLowerCase(Locale.ROOT);
      String mended = FORBIDDEN.matcher(part).replaceAll("-");
      boolean badStart =
          !part.isEmpty() && index.startsWith(part) && !INDEX.matcher(mended).matches();
      index = (badStart ? "table-" : "") + index.replace(part, mended);
    }
    return index;
  }

  public Renames renames() {
    return renames;
  }

  public String only(Table table) {
    return targets.only(table);
  }

  public String truncated(Table table) {
    return targets.truncated(table);
  }

  /**
   * Checks an index's name.
   *
   * @throws BadChangeException if it is not allowed
   */
  public static void checkIndex(String index, Table table) {
    if (!INDEX.matcher(index).matches() || !fits(index, MAX_INDEX_BYTES)) {
      throw new BadChangeException(
          ("the index name for table %s is not allowed: it must not hold a space or any of \\/*?\"<>|,#: nor start"
                  + " with any of -_+. or cdcsink-. Choose another target")
              .formatted(table));
    }
  }

  private static boolean fits(String text, int maxBytes) {
    return text.length() <= maxBytes / 3 || text.getBytes(UTF_8).length <= maxBytes;
  }
}
