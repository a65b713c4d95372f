package io.cdcsink.differential.stream;

import static java.util.stream.Collectors.toMap;

import io.cdcsink.Branch;
import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.differential.schema.Column;
import io.cdcsink.differential.schema.Identity;
import io.cdcsink.differential.schema.Table;
import io.cdcsink.elasticsearch.ElasticsearchSink;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.operations.Backfill;
import io.cdcsink.postgres.PostgresSink;
import io.cdcsink.redis.RedisSink;
import io.cdcsink.stage.DocumentStage;
import io.cdcsink.testkit.MemoryDeadLetters;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** Runs a seed's pipelines, as a user would write them, and keeps what they complain of. */
public final class Pipelines {
  static final Duration TIMEOUT = Duration.ofSeconds(90);

  private final Destinations destinations;
  private final List<Table> tables;
  private final StreamKind stream;
  private final boolean dedupe;
  private final MemoryDeadLetters deadLetters = new MemoryDeadLetters();
  private final Map<String, Map<String, String>> lastDeclared = new HashMap<>();
  private final List<String> notices = new ArrayList<>();
  private @Nullable Supplier<DocumentStage> documents;

  /** The servers' URLs, and what the names of the seed's indices and keys begin with. */
  public record Destinations(String postgres, String elasticsearch, String redis, String prefix) {}

  /** A pipeline stopped by itself. The message is the pipeline's. */
  public static final class Stopped extends RuntimeException {
    private static final long serialVersionUID = 1;

    Stopped(CdcException cause) {
      super(cause.getMessage(), cause);
    }
  }

  public Pipelines(
      Destinations destinations, List<Table> tables, StreamKind stream, boolean dedupe) {
    this.destinations = destinations;
    this.tables = tables;
    this.stream = stream;
    this.dedupe = dedupe;
  }

  /** Has Redis get these documents beside the tables. */
  public void join(Supplier<DocumentStage> joined) {
    documents = joined;
  }

  /** Each sink and reason among the dead letters, with what the server said of the first. */
  public List<String> deadLetters() {
    Map<String, String> details = new LinkedHashMap<>();
    deadLetters
        .letters()
        .forEach(
            letter ->
                details.putIfAbsent(
                    letter.sink() + ": " + letter.reason(),
                    " (" + String.valueOf(letter.detail()).lines().findFirst().orElse("") + ")"));
    return details.entrySet().stream().map(letter -> letter.getKey() + letter.getValue()).toList();
  }

  RunningPipeline start(CdcPipeline.Builder pipeline) {
    return build(pipeline).start();
  }

  void backfill(CdcPipeline.Builder pipeline) {
    Backfill.Report report;
    try {
      report = Backfill.of(build(pipeline)).run();
    } catch (CdcException e) {
      throw new Stopped(e);
    }
    if (!report.isComplete()) {
      throw new Stopped(new SetupException(String.join(" ", report.caveats())));
    }
  }

  private CdcPipeline build(CdcPipeline.Builder pipeline) {
    pipeline.deadLetters(deadLetters).checkpointInterval(Duration.ofMillis(100));
    if (dedupe) {
      pipeline.dedupe();
    }
    for (Table table : tables) {
      if (table.identity() == Identity.KEYLESS) {
        pipeline.key(table.name(), table.key().stream().map(Column::name).toArray(String[]::new));
      }
      if (stream == StreamKind.DECLARED_TYPES) {
        pipeline.types(table.name(), declaredTypes(table));
        lastDeclared.put(table.name(), declarations(table));
      }
    }
    PostgresSink.Builder postgres = PostgresSink.builder(destinations.postgres());
    if (stream == StreamKind.SAME_TYPES) {
      return pipeline.to(postgres.sameTypesAsSource().build());
    }
    String target = destinations.prefix() + "{table}";
    if (documents != null) {
      String[] names = tables.stream().map(Table::name).toArray(String[]::new);
      return pipeline
          .documents(documents.get())
          .to(
              Branch.to(postgres.build()).tables(names),
              Branch.to(
                      ElasticsearchSink.builder(destinations.elasticsearch())
                          .target(target)
                          .build())
                  .tables(names),
              Branch.to(RedisSink.builder(destinations.redis()).target(target).build()));
    }
    return pipeline.to(
        postgres.build(),
        ElasticsearchSink.builder(destinations.elasticsearch()).target(target).build(),
        RedisSink.builder(destinations.redis()).target(target).build());
  }

  /**
   * Whether a column of the last run has gone or is declared otherwise, for which a pipeline stops.
   */
  boolean hasRedeclaredTypes() {
    return tables.stream()
        .anyMatch(
            table ->
                !declarations(table)
                    .entrySet()
                    .containsAll(lastDeclared.getOrDefault(table.name(), Map.of()).entrySet()));
  }

  /** Empty for a column that needs none. */
  private static Map<String, String> declarations(Table table) {
    return table.columns().stream()
        .collect(toMap(Column::name, column -> column.type().declared()));
  }

  private static Map<String, String> declaredTypes(Table table) {
    return table.columns().stream()
        .filter(column -> !column.type().declared().isEmpty())
        .collect(toMap(Column::name, column -> column.type().declared()));
  }

  /** What the runs have said of migrations that changed old rows. */
  public List<String> notices() {
    return List.copyOf(notices);
  }

  /** Waits for the run's end. */
  void finish(RunningPipeline running) {
    try (running) {
      running
          .completion()
          .timeout(
              TIMEOUT,
              Mono.error(
                  () ->
                      new IllegalStateException(
                          "The run did not end: " + running.health().reason())))
          .block();
      running.notices().forEach(notice -> notices.add(notice.message()));
    } catch (CdcException e) {
      throw new Stopped(e);
    }
  }
}
