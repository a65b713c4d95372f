package io.cdcsink.search.internal.index;

import io.cdcsink.change.Row;
import io.cdcsink.check.Finding;
import io.cdcsink.search.internal.http.Connection;
import io.cdcsink.search.internal.http.ServerError;
import io.cdcsink.search.internal.mapping.Cells;
import io.cdcsink.search.internal.mapping.Mapping;
import io.cdcsink.search.internal.mapping.MappingUpdate;
import io.cdcsink.search.internal.server.JsonPath;
import io.cdcsink.search.internal.server.Product;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** What would keep an index from being set up, or from holding some rows. It changes nothing. */
public record IndexCheck(Connection connection) {
  private static final Pattern WHOLE = Pattern.compile("(unsigned_)?long|integer|short|byte");
  private static final Pattern FRACTION = Pattern.compile("double|(half_|scaled_)?float");
  private static final Pattern NUMBER = Pattern.compile("([-+]?[\\d.]+([eE][-+]?\\d+)?)?");

  /** Fails if the server is out of reach or refuses the login. */
  public Mono<Boolean> exists(String index) {
    return describe(index).hasElement();
  }

  public Flux<Finding> of(String index, List<Row> rows, TableOptions options) {
    return describe(index)
        .map(
            found ->
                lackedPrivileges(index, "write")
                    .concatWith(Flux.defer(() -> fit(found, rows, options))))
        .defaultIfEmpty(lackedPrivileges(index, "write", "create_index"))
        .flatMapMany(findings -> findings);
  }

  private Mono<IndexDescription> describe(String index) {
    return new Catalog(connection)
        .describe(index)
        .onErrorMap(ServerError.class, error -> error.toSetupFailure(index));
  }

  /** Only Elasticsearch with security turned on can be asked. */
  public Flux<Finding> lackedPrivileges(String index, String... more) {
    List<String> wanted = Stream.concat(Stream.of("read"), Stream.of(more)).toList();
    Object question =
        Map.of("index", List.of(Map.of("names", List.of(index), "privileges", wanted)));
    return connection.product() != Product.ELASTICSEARCH
        ? Flux.empty()
        : connection
            .json("POST", List.of("_security", "user", "_has_privileges"), Map.of(), question)
            .onErrorComplete()
            .flatMapIterable(
                answer ->
                    wanted.stream()
                        .filter(
                            each -> Boolean.FALSE.equals(JsonPath.at(answer, "index", index, each)))
                        .toList())
            .map(
                each ->
                    Finding.problem(
                        "The user lacks the privilege %s on index %s. Grant it."
                            .formatted(each, index)));
  }

  private Flux<Finding> fit(IndexDescription found, List<Row> rows, TableOptions options) {
    GuardMapping.requireUsable(found);
    var mapping = new Mapping(found.target(), found.at("mappings"));
    if (mapping.isManaged()) {
      var cells = new Cells();
      rows.forEach(row -> cells.add(row, options.unindexed()));
      new MappingUpdate(connection.product(), found.target(), mapping).add(cells);
      return Flux.empty();
    }
    // An ingest pipeline may rewrite any field.
    return Flux.fromIterable(options.pipeline() == null ? rows : List.<Row>of())
        .flatMapIterable(
            row ->
                row.columns().stream()
                    .map(column -> misfit(found, row, column, options))
                    .flatMap(Optional::stream)
                    .toList());
  }

  /** For an index with the user's own mappings, which the sink leaves as they are. */
  private static Optional<Finding> misfit(
      IndexDescription found, Row row, String column, TableOptions options) {
    if (found.at("mappings", "properties", column) == null) {
      return "strict".equals(found.at("mappings", "dynamic"))
              && !options.unindexed().contains(column)
              && !column.contains(".")
          ? Optional.of(
              Finding.problem(
                  "Index %s is strict, and has no field %s. Map it, or drop the column."
                      .formatted(found.target(), column)))
          : Optional.empty();
    }
    String type = String.valueOf(found.at("mappings", "properties", column, "type"));
    Object value = row.get(column);
    boolean isNumeric = WHOLE.matcher(type).matches() || FRACTION.matcher(type).matches();
    boolean isWrong =
        value instanceof String text
            ? (isNumeric && !NUMBER.matcher(text.strip()).matches())
                || (type.equals("boolean") && !text.matches("true|false|"))
            : value instanceof BigDecimal number
                && WHOLE.matcher(type).matches()
                && number.stripTrailingZeros().scale() > 0;
    return isWrong
        ? Optional.of(
            Finding.problem(
                "Field %s of index %s is a %s, which cannot hold the source's values. Fill a new index, or convert them in a mapping."
                    .formatted(column, found.target(), type)))
        : Optional.empty();
  }
}
