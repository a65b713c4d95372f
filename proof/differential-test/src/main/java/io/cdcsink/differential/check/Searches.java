package io.cdcsink.differential.check;

import com.fasterxml.jackson.databind.JsonNode;
import io.cdcsink.differential.schema.Column;
import io.cdcsink.differential.schema.Kind;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/**
 * Searches and sums of one column, with the answers that the source's rows give. An index may round
 * a decimal to a double and a time to milliseconds, and need not find what no such field can hold.
 */
final class Searches {
  private static final int PROBES = 2;
  private static final int LONGEST_TERM = 256;

  private final Column column;
  private final Kind kind;
  private final List<List<String>> rows;

  private Searches(Column column, List<JsonNode> source) {
    this.column = column;
    kind = column.type().kind();
    rows = source.stream().map(row -> values(row.path(column.name())).toList()).toList();
  }

  static List<Search> of(Column column, JsonNode mapping, List<JsonNode> source) {
    var searches = new Searches(column, source);
    return switch (searches.kind) {
      case TEXT, BOOLEAN ->
          searches.terms(column.name() + (mapping.path("fields").has("keyword") ? ".keyword" : ""));
      case INTEGER, DECIMAL, REAL, DOUBLE -> searches.numbers();
      case DATE, TIMESTAMP, TIMESTAMPTZ -> searches.times();
      default -> List.of();
    };
  }

  private static Stream<String> values(JsonNode cell) {
    if (cell.isArray()) {
      return StreamSupport.stream(cell.spliterator(), false).flatMap(Searches::values);
    }
    return cell.isNull() ? Stream.empty() : Stream.of(cell.asText());
  }

  private List<Search> terms(String field) {
    return probes(value -> value.length() <= LONGEST_TERM)
        .map(
            probe ->
                count(
                    Map.of("term", Map.of(field, probe)),
                    probe::equals,
                    column.type().sql().startsWith("citext")
                        ? probe::equalsIgnoreCase
                        : probe::equals))
        .toList();
  }

  private List<Search> numbers() {
    Predicate<String> finite = value -> !Spellings.NOT_FINITE.contains(value);
    List<Search> searches = new ArrayList<>();
    for (String probe : probes(finite).toList()) {
      var exact = new BigDecimal(probe);
      searches.add(
          count(
              Map.of("term", Map.of(column.name(), exact)),
              finite.and(value -> new BigDecimal(value).compareTo(exact) == 0),
              finite.and(value -> rounded(value).compareTo(rounded(probe)) == 0)));
      searches.add(
          count(
              atLeast(exact),
              finite.and(value -> new BigDecimal(value).compareTo(exact) >= 0),
              finite.negate().or(value -> rounded(value).compareTo(rounded(probe)) >= 0)));
    }
    double size = all().mapToDouble(value -> Math.abs(Double.parseDouble(value))).sum();
    if (size > 0 && Double.isFinite(size)) {
      double tolerance = size * (kind == Kind.REAL ? 1e-6 : 1e-12) + Float.MIN_NORMAL;
      searches.add(Search.sum(column, all().mapToDouble(Double::parseDouble).sum(), tolerance));
    }
    return searches;
  }

  private BigDecimal rounded(String number) {
    return kind == Kind.INTEGER
        ? new BigDecimal(number)
        : BigDecimal.valueOf(Double.parseDouble(number));
  }

  private List<Search> times() {
    Predicate<String> ordinary = value -> value.matches("(?!0000)\\d{4}-.*");
    return probes(ordinary)
        .map(probe -> Instant.parse(probe).truncatedTo(ChronoUnit.MILLIS))
        .map(
            from -> {
              Predicate<String> later = value -> !Instant.parse(value).isBefore(from);
              return count(
                  atLeast(from.toString()), ordinary.and(later), ordinary.negate().or(later));
            })
        .toList();
  }

  private Map<String, ?> atLeast(Object bound) {
    return Map.of("range", Map.of(column.name(), Map.of("gte", bound)));
  }

  private Search count(
      Map<String, ?> query, Predicate<String> mustMatch, Predicate<String> mayMatch) {
    return Search.count(column, query, rowsWith(mustMatch), rowsWith(mayMatch));
  }

  private long rowsWith(Predicate<String> match) {
    return rows.stream().filter(values -> values.stream().anyMatch(match)).count();
  }

  private Stream<String> probes(Predicate<String> searchable) {
    return all().filter(searchable).distinct().limit(PROBES);
  }

  private Stream<String> all() {
    return rows.stream().flatMap(List::stream);
  }
}
