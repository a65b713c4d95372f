package io.cdcsink.postgres.internal.catalog;

import java.util.List;
import java.util.Map;
import java.util.Set;

/** Remembered descriptions of tables, by the names asked for, which a statement can confirm. */
public record Definitions(Map<String, TargetTable> tables, boolean triesLowerCase) {
  /** For descriptions that have just been read. */
  public static final Definitions NONE = new Definitions(Map.of(), false);

  /** SQL for the input of {@link #match}. It takes {@link #parameters} as $1 and $2. */
  public static final String CURRENT =
      "ARRAY(SELECT fingerprint || ' ' || wanted FROM (" + Catalog.FINGERPRINTS + ") f)";

  public List<Object> parameters() {
    return List.of(tables.keySet().toArray(String[]::new), triesLowerCase);
  }

  public boolean match(List<String> current) {
    Set<String> found = Set.copyOf(current);
    return tables.entrySet().stream()
        .allMatch(table -> found.contains(table.getValue().fingerprint() + " " + table.getKey()));
  }
}
