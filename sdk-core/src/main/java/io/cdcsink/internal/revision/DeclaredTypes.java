package io.cdcsink.internal.revision;

import io.cdcsink.change.ColumnType;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A setting for each declared type, so that declaring a new column's type is no change. */
public final class DeclaredTypes {
  /** Stands among the digests of a sink that refuses unknown types. */
  public static final Rule UNKNOWN_REFUSED = new Rule("refusal of unknown types", "");

  private static final String SUFFIX = " in types";

  private DeclaredTypes() {}

  public static Rule rule(String column, ColumnType type) {
    return new Rule(column + SUFFIX, type.toString());
  }

  /**
   * Today's digests, less each difference in types that no stored row shows.
   *
   * @param columns those that the table had at the checkpoint, if that is known
   */
  static Map<String, String> asStored(
      Map<String, String> before, Map<String, String> now, @Nullable Set<String> columns) {
    Map<String, String> same = new TreeMap<>(now);
    for (String setting : now.keySet()) {
      boolean wasRefused =
          now.containsKey(UNKNOWN_REFUSED.setting()) && !before.containsKey(setting);
      if (setting.endsWith(SUFFIX) && (wasRefused || isOfNoColumn(setting, columns))) {
        same.remove(setting);
      }
    }
    before.forEach(
        (setting, digest) -> {
          if (setting.endsWith(SUFFIX) && isOfNoColumn(setting, columns)) {
            same.put(setting, digest);
          }
        });
    return same;
  }

  private static boolean isOfNoColumn(String setting, @Nullable Set<String> columns) {
    return columns != null
        && !columns.contains(setting.substring(0, setting.length() - SUFFIX.length()));
  }
}
