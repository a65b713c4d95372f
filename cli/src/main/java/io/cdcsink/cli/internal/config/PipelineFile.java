package io.cdcsink.cli.internal.config;

import io.cdcsink.Branch;
import io.cdcsink.CdcPipeline;
import io.cdcsink.cli.internal.status.ListenAddress;
import io.cdcsink.sink.Delivery;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Makes a pipeline of a YAML file. It connects to nothing. */
public final class PipelineFile {
  private static final List<String> KEYS =
      List.of(
          "name",
          "source",
          "format",
          "tables",
          "filter",
          "truncates",
          "redactSecret",
          "dedupe",
          "delivery",
          "sinks",
          "deadLetters",
          "checkpoints",
          "epochs",
          "logRestartTolerance",
          "shutdownTimeout",
          "listen");

  /** A pipeline, and where {@code cdcsink run} serves its status. */
  public record Served(CdcPipeline pipeline, ListenAddress listen) {}

  private PipelineFile() {}

  /**
   * Reads and checks the file.
   *
   * @throws ConfigException at its first mistake
   */
  public static CdcPipeline load(Path path, Map<String, String> environment) {
    return load(path, environment, new CompositeMeterRegistry()).pipeline();
  }

  /** The same, for a pipeline that is measured. */
  public static Served load(Path path, Map<String, String> environment, MeterRegistry metrics) {
    Section file = YamlFile.read(path, environment).section(KEYS);
    var source = new SourceSettings(file.required("source"), file.optional("name"));
    CdcPipeline.Builder pipeline = CdcPipeline.from(source.build()).metrics(metrics);
    file.give("name", pipeline::name);
    file.optional("format").ifPresent(format -> pipeline.format(FormatSettings.read(format)));
    var shaping = new ShapingSettings(file.optional("redactSecret"));
    shaping.filters(file).forEach(pipeline::filter);
    file.optional("tables").ifPresent(tables -> declareTables(tables, pipeline, shaping));

    file.optional("deadLetters")
        .ifPresent(queue -> StateSettings.deadLetters(queue, source, pipeline));
    file.optional("checkpoints").ifPresent(store -> StateSettings.checkpoints(store, pipeline));
    file.optional("epochs")
        .ifPresent(
            epochs ->
                epochs
                    .items()
                    .forEach(epoch -> epoch.give(text -> pipeline.newEpochAt(Scalars.time(text)))));
    file.give("logRestartTolerance", text -> pipeline.logRestartTolerance(Scalars.duration(text)));
    file.give("shutdownTimeout", text -> pipeline.shutdownTimeout(Scalars.duration(text)));
    return new Served(
        withSinks(pipeline, file, shaping),
        file.optional("listen")
            .map(listen -> listen.as(ListenAddress::parse))
            .orElse(new ListenAddress.Default()));
  }

  private static void declareTables(
      Setting tables, CdcPipeline.Builder pipeline, ShapingSettings shaping) {
    tables
        .entries()
        .forEach(
            (name, setting) -> {
              Section table = setting.section(ShapingSettings.tableKeysAnd("key", "types"));
              table
                  .optional("key")
                  .ifPresent(key -> key.run(() -> pipeline.key(name, key.names())));
              table
                  .optional("types")
                  .ifPresent(
                      types ->
                          types
                              .entries()
                              .forEach((column, type) -> declareType(pipeline, name, type)));
              shaping.filters(name, table).forEach(pipeline::filter);
              shaping.mappings(name, table).forEach(pipeline::map);
            });
  }

  private static void declareType(CdcPipeline.Builder pipeline, String table, Setting type) {
    if (type.text().contains("(") && !type.text().contains(")")) {
      throw type.error(
          "between { and }, a type with a comma goes in quotes, as in \"decimal(12,2)\"");
    }
    type.give(text -> pipeline.types(table, Map.of(type.name(), text)));
  }

  private static CdcPipeline withSinks(
      CdcPipeline.Builder pipeline, Section file, ShapingSettings shaping) {
    Delivery delivery = DeliverySettings.read(file, Delivery.defaults());
    Setting sinks = file.required("sinks");
    List<Branch> branches =
        sinks.items().stream()
            .map(
                sink ->
                    BranchSettings.read(
                        sink, delivery, BranchSettings.dedupes(file, true), shaping))
            .toList();
    if (branches.isEmpty()) {
      throw sinks.error("sinks needs at least one sink");
    }
    return sinks.check(
        () -> pipeline.to(branches.get(0), branches.stream().skip(1).toArray(Branch[]::new)));
  }
}
