package io.cdcsink.search.internal.index;

import io.cdcsink.change.Change;
import io.cdcsink.failure.SetupException;
import io.cdcsink.search.internal.guard.StoredGuards;
import io.cdcsink.search.internal.guard.StoredRows;
import io.cdcsink.search.internal.server.JsonPath;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The fields that an index leaves out of {@code _source}. A document that is read and written back
 * loses those fields, so whatever would do that is refused.
 */
public record SourceFilter(
    String index, boolean enabled, List<String> includes, List<String> excludes) {
  private static final Set<String> VECTORS =
      Set.of("dense_vector", "sparse_vector", "rank_vectors");
  // The index version of Elasticsearch 9.2, from which _source has no vectors by default.
  private static final long VECTORS_EXCLUDED_SINCE = 9_035_000;

  public static SourceFilter of(IndexDescription index) {
    Object source = index.at("mappings", "_source");
    Stream<String> vectors =
        excludesVectors(index.at("settings", "index"))
            ? vectors("", index.at("mappings"))
            : Stream.empty();
    return new SourceFilter(
        index.target(),
        !Objects.equals(JsonPath.at(source, "enabled"), false),
        texts(JsonPath.at(source, "includes")).toList(),
        Stream.concat(texts(JsonPath.at(source, "excludes")), vectors).toList());
  }

  private static Stream<String> texts(@Nullable Object json) {
    return json instanceof List<?> list ? list.stream().map(String::valueOf) : Stream.empty();
  }

  private static boolean excludesVectors(@Nullable Object settings) {
    return JsonPath.at(settings, "mapping", "exclude_source_vectors") instanceof String chosen
        ? Boolean.parseBoolean(chosen)
        : JsonPath.at(settings, "version", "created") instanceof String version
            && Long.parseLong(version) >= VECTORS_EXCLUDED_SINCE;
  }

  private static Stream<String> vectors(String path, @Nullable Object field) {
    if (JsonPath.at(field, "properties") instanceof Map<?, ?> properties) {
      String prefix = path.isEmpty() ? "" : path + ".";
      return properties.entrySet().stream()
          .flatMap(inner -> vectors(prefix + inner.getKey(), inner.getValue()));
    }
    return Stream.of(path)
        .filter(p -> VECTORS.contains(String.valueOf(JsonPath.at(field, "type"))));
  }

  public void requireGuard() {
    List<String> guard = List.of(StoredGuards.FIELD, StoredGuards.FIELD + ".version");
    if (!enabled
        || (!includes.isEmpty() && guard.stream().noneMatch(path -> anyMatches(includes, path)))
        || guard.stream().anyMatch(path -> anyMatches(excludes, path))) {
      throw new SetupException(
          "index %s leaves %s out of _source, so its guards could not be read. Use an index that keeps it"
              .formatted(index, StoredGuards.FIELD));
    }
  }

  /** Stops unless the stored document has every column that the partial change may lack. */
  public void requireMergeable(Change partial) {
    if (keepsAll()) {
      return;
    }
    boolean loses =
        partial.missingColumns().isEmpty()
            ? !includes.isEmpty()
                || !excludes.stream()
                    .map(SourceFilter::root)
                    .allMatch(partial.row().columns()::contains)
            : partial.missingColumns().stream().map(StoredRows::nameOf).anyMatch(this::leavesOut);
    if (loses) {
      throw wouldLose(
          "a partial change to " + partial.table(), ", or have the source send whole rows");
    }
  }

  public void requireAll(String work) {
    if (!keepsAll()) {
      throw wouldLose(work, "");
    }
  }

  private boolean keepsAll() {
    return includes.isEmpty() && excludes.isEmpty();
  }

  /** Also true if the filter leaves out only a key within the column. */
  private boolean leavesOut(String column) {
    return (!includes.isEmpty() && !anyMatches(includes, column))
        || excludes.stream().anyMatch(p -> matches(p, column) || matches(root(p), column));
  }

  private SetupException wouldLose(String work, String otherWayOut) {
    return new SetupException(
        ("index %s leaves %s out of _source, so %s would remove that from its documents. Use an index"
                + " with no _source filter (for vectors, set index.mapping.exclude_source_vectors to false)%s")
            .formatted(
                index, includes.isEmpty() ? excludes : "all but " + includes, work, otherWayOut));
  }

  private static String root(String path) {
    return path.split("\\.", 2)[0];
  }

  private static boolean anyMatches(List<String> patterns, String path) {
    return patterns.stream().anyMatch(pattern -> matches(pattern, path));
  }

  private static boolean matches(String pattern, String path) {
    return path.matches(Pattern.quote(pattern).replace("*", "\\E.*\\Q"));
  }
}
