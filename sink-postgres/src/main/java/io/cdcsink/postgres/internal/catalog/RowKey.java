package io.cdcsink.postgres.internal.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.cdcsink.postgres.internal.Sql;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The key by which a target's rows are found. A key's spelling is its value as text, or an array of
 * several, and its guard goes by the canonical one.
 */
public record RowKey(List<KeyColumn> parts, List<Column> columns) {
  private static final Pattern ELEMENT =
      Pattern.compile("\"((?:[^\"\\\\]++|\\\\.)*+)\"", Pattern.DOTALL);
  private static final Pattern ESCAPE = Pattern.compile("\\\\(.)", Pattern.DOTALL);

  static RowKey of(UniqueKey index, List<Column> columns) {
    return new RowKey(
        IntStream.range(0, columns.size())
            .mapToObj(
                i ->
                    new KeyColumn(
                        columns.get(i), index.collations().get(i), index.caseBlind().get(i)))
            .toList(),
        columns);
  }

  /** Whether {@link #spell} is canonical already. */
  public boolean isPlain() {
    return parts.stream().allMatch(KeyColumn::isPlain);
  }

  /** Whether the column is a part of the key that no update can change. */
  public boolean hasOneSpelling(Column column) {
    return parts.stream().anyMatch(part -> part.column().equals(column) && part.isPlain());
  }

  /** The spelling of a row's key. */
  public String spell(@Nullable String[] cells) {
    return join(i -> requireNonNull(cells[columns.get(i).index()]));
  }

  /** The spelling of a key, given the text of each part by its place. */
  public String join(IntFunction<String> texts) {
    if (parts.size() == 1) {
      return parts.get(0).normalized(texts.apply(0));
    }
    return IntStream.range(0, parts.size())
        .mapToObj(i -> Sql.element(parts.get(i).normalized(texts.apply(i))))
        .collect(joining(",", "{", "}"));
  }

  /** The texts in a spelling. One of an earlier key can have more or fewer than this has parts. */
  public List<String> split(String spelling) {
    return parts.size() == 1
        ? List.of(spelling)
        : ELEMENT
            .matcher(spelling)
            .results()
            .map(element -> ESCAPE.matcher(element.group(1)).replaceAll("$1"))
            .toList();
  }

  /** SQL that matches a row of {@code t} with each column's typed value. */
  public String matches(Function<Column, String> values) {
    return parts.stream()
        .map(part -> part.matches(values.apply(part.column())))
        .collect(joining(" AND "));
  }

  /** SQL that matches a row of {@code t} with a spelling. */
  public String matchesSpelling(String spelling) {
    return matches(
        column ->
            (parts.size() == 1
                    ? spelling
                    : "(%s::text[])[%d]".formatted(spelling, columns.indexOf(column) + 1))
                + column.cast());
  }

  /** Stored with the target, to notice that its guards' keys are no longer canonical. */
  public String form() {
    return parts.stream().map(KeyColumn::form).collect(joining(", "));
  }
}
