package io.cdcsink.differential.schema;

import static java.util.stream.Collectors.joining;

import java.util.HexFormat;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A column type of the source, and values for it.
 *
 * @param declared what a user declares for a stream without schemas; empty if nothing is needed
 * @param inCopy the column's type in the PostgreSQL copy
 * @param samples SQL, with the wildcards that {@link TypeCatalog} lists
 * @param element the type whose values fill an array's samples
 */
public record SqlType(
    String sql,
    Kind kind,
    String declared,
    String inCopy,
    List<String> samples,
    @Nullable SqlType element) {
  private static final String LARGE = "…";
  private static final Pattern WILDCARD = Pattern.compile("[#^…]");
  // Both pass the 2 kB from which PostgreSQL stores a value apart from its row.
  private static final int LARGE_BYTES = 2_200;
  private static final int LARGE_ELEMENTS = 1_100;

  public boolean isArray() {
    return sql.endsWith("[]");
  }

  public boolean canBeLarge() {
    return samples.stream().anyMatch(sample -> sample.contains(LARGE));
  }

  SqlType asArray() {
    return new SqlType(
        sql + "[]",
        kind,
        declared.isEmpty() ? "" : declared + "[]",
        inCopy + "[]",
        List.of("ARRAY[?]", "ARRAY[]", "ARRAY[?,?,?]", "ARRAY[?,NULL]", "ARRAY[…]"),
        this);
  }

  SqlType keeping(Predicate<String> sample) {
    return new SqlType(
        sql, kind, declared, inCopy, samples.stream().filter(sample).toList(), element);
  }

  /** The same type, as a user who forgot to declare it has it. */
  public SqlType undeclared() {
    return new SqlType(sql, kind, "", inCopy, samples, element);
  }

  /** A value with nothing odd about it. */
  public String ordinaryValue(Chance chance) {
    return fill(samples.get(0), chance, true);
  }

  public String smallValue(Chance chance) {
    return fill(chance.oneOf(keeping(sample -> !sample.contains(LARGE)).samples), chance, false);
  }

  /** Each sample in turn. */
  public String nthSmallValue(int n, Chance chance) {
    List<String> small = keeping(sample -> !sample.contains(LARGE)).samples;
    return fill(small.get(n % small.size()), chance, false);
  }

  public String largeValue(Chance chance) {
    return fill(chance.oneOf(keeping(sample -> sample.contains(LARGE)).samples), chance, true);
  }

  /** One of the spellings of a key type's nth value, which the source holds to be equal. */
  public String keyValue(int n, Chance chance) {
    String spellings = samples.get(n < samples.size() ? n : 0);
    return chance.oneOf(List.of(spellings.split(" = ", -1))).replace("§", String.valueOf(10 + n));
  }

  private String fill(String sample, Chance chance, boolean ordinaryElements) {
    SqlType item = element;
    if (item == null) {
      return WILDCARD
          .matcher(sample)
          .replaceAll(
              wildcard ->
                  switch (wildcard.group()) {
                    case "#" -> String.valueOf(chance.between(0, 9));
                    case "^" -> String.valueOf(chance.between(1, 9));
                    default -> HexFormat.of().formatHex(chance.bytes(LARGE_BYTES));
                  });
    }
    String slots = sample.replace(LARGE, "?,".repeat(LARGE_ELEMENTS) + "?");
    return Stream.of(slots.split("", -1))
        .map(
            part ->
                !part.equals("?")
                    ? part
                    : ordinaryElements ? item.ordinaryValue(chance) : item.smallValue(chance))
        .collect(joining("", "", "::" + sql));
  }
}
