package io.cdcsink.pipelinefile.internal.settings;

import static io.cdcsink.config.ConfigType.Scalar.DURATION;
import static io.cdcsink.config.ConfigType.Scalar.TEXT;
import static io.cdcsink.config.ConfigType.Scalar.TIME;
import static io.cdcsink.config.ConfigType.listOf;
import static io.cdcsink.config.ConfigType.mapOf;
import static io.cdcsink.config.ConfigType.sectionOf;

import io.cdcsink.Branch;
import io.cdcsink.CdcPipeline;
import io.cdcsink.config.CheckpointStoreFactory;
import io.cdcsink.config.ConfigKey;
import io.cdcsink.config.ConfigType;
import io.cdcsink.config.PipelineExtension;
import io.cdcsink.config.Section;
import io.cdcsink.config.Setting;
import io.cdcsink.config.SourceFactory;
import io.cdcsink.pipelinefile.internal.yaml.Mistakes;
import io.cdcsink.pipelinefile.internal.yaml.YamlFile;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.Source;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The top level of a pipeline file. */
public final class PipelineSettings {
  private static final ConfigKey INTERVAL =
      new ConfigKey("interval", DURATION, "How often checkpoints are committed.");
  private static final ConfigType TABLE =
      sectionOf(
          Stream.concat(
                  Stream.of(
                      new ConfigKey(
                          "key", listOf(TEXT), "The key's columns, in place of the record's key."),
                      new ConfigKey(
                          "types",
                          mapOf(TEXT),
                          "Columns with their types, for a stream without schemas.")),
                  ShapingSettings.TABLE_KEYS.stream())
              .toList());

  /** The factories add their keys under source, format, sinks and checkpoints, and beside these. */
  static final List<ConfigKey> KEYS =
      List.of(
          new ConfigKey(
              "name", TEXT, "Names the pipeline in checkpoints, dead letters and metrics."),
          new ConfigKey("source", sectionOf(), "Where the changes come from."),
          FormatSettings.FORMAT,
          new ConfigKey("tables", mapOf(TABLE), "Tables with their keys, types and shaping."),
          ShapingSettings.FILTER,
          ShapingSettings.TRUNCATES,
          new ConfigKey("redactSecret", TEXT, "The secret that redacted columns are hashed with."),
          DeliverySettings.DEDUPE,
          DeliverySettings.DELIVERY,
          new ConfigKey("sinks", listOf(sectionOf(SinkSettings.KEYS)), "The copies to keep."),
          new ConfigKey(
              "deadLetters",
              DeadLetterSettings.TYPE,
              "Where changes that cannot succeed are kept."),
          new ConfigKey("checkpoints", sectionOf(INTERVAL), "Where progress is stored."),
          new ConfigKey("epochs", listOf(TIME), "The source times at which the log started over."),
          new ConfigKey(
              "logRestartTolerance",
              DURATION,
              "A lower version that is later by more than this stops the pipeline."),
          new ConfigKey(
              "shutdownTimeout", DURATION, "How long a stop waits for what has been read."),
          new ConfigKey(
              "listen", TEXT, "Where the command serves its status page: [HOST:]PORT, or off."));

  private final Factories<PipelineExtension> extensions =
      new Factories<>(PipelineExtension.class, "top-level key", KEYS);
  private final Section file;

  public PipelineSettings(Path path, Map<String, String> environment) {
    file =
        YamlFile.read(
            path, environment, Stream.concat(KEYS.stream(), extensions.keys().stream()).toList());
  }

  public Section root() {
    return file;
  }

  /** A builder with all that the file says, but for its sinks. */
  public CdcPipeline.Builder builder() {
    CdcPipeline.Builder pipeline = CdcPipeline.from(source(file.required("source")));
    configure(pipeline, Runnable::run);
    return pipeline;
  }

  /** All the mistakes that can be found at once in a file that does not load. */
  public static List<String> mistakes(Path path, Map<String, String> environment, Runnable load) {
    var mistakes = new Mistakes();
    mistakes.attempt(load);
    if (!mistakes.all().isEmpty()) {
      mistakes.attempt(
          () -> new PipelineSettings(path, environment).tryEachPart(mistakes::attempt));
      mistakes.attempt(() -> mistakes.walk(path, environment, new DeclaredKeys().topLevel()));
    }
    return mistakes.all();
  }

  private void tryEachPart(Consumer<Runnable> attempt) {
    Source unread =
        assignments -> {
          throw new IllegalStateException("This pipeline never runs");
        };
    configure(CdcPipeline.from(unread), attempt);
    for (Setting sink : file.required("sinks").items()) {
      attempt.accept(() -> new SinkSettings().read(sink));
    }
  }

  /** Hands each part that can be read by itself to {@code attempt}. */
  private void configure(CdcPipeline.Builder pipeline, Consumer<Runnable> attempt) {
    attempt.accept(() -> file.read("name", Setting::text, pipeline::name));
    attempt.accept(
        () -> file.read("format", format -> new FormatSettings().read(format), pipeline::format));
    attempt.accept(() -> ShapingSettings.filters(file).forEach(pipeline::filter));
    for (Setting table : file.optional("tables").map(Setting::entries).orElse(Map.of()).values()) {
      attempt.accept(
          () ->
              file.required("tables")
                  .run(() -> declareTable(table.name(), table.section(), pipeline)));
    }
    attempt.accept(
        () ->
            file.optional("deadLetters")
                .ifPresent(queue -> DeadLetterSettings.read(queue, pipeline)));
    attempt.accept(
        () -> file.optional("checkpoints").ifPresent(store -> checkpoints(store, pipeline)));
    attempt.accept(() -> configureTimes(pipeline));
    for (PipelineExtension extension : extensions.all()) {
      if (file.optional(extension.key().name()).isPresent()) {
        attempt.accept(
            () ->
                Factories.create(
                    extension,
                    file,
                    settings -> {
                      extension.configure(settings, pipeline);
                      return pipeline;
                    }));
      }
    }
  }

  private void configureTimes(CdcPipeline.Builder pipeline) {
    file.read(
        "epochs",
        Setting::items,
        epochs -> epochs.forEach(epoch -> epoch.run(() -> pipeline.newEpochAt(epoch.time()))));
    file.read("logRestartTolerance", Setting::duration, pipeline::logRestartTolerance);
    file.read("shutdownTimeout", Setting::duration, pipeline::shutdownTimeout);
  }

  /**
   * A branch with the file's {@code dedupe} and {@code delivery}, for a sink that it does not list.
   */
  public Branch branchTo(Sink sink) {
    return DeliverySettings.branchTo(sink, file);
  }

  /** Ends the builder with the file's sinks and then the added ones, which may be the only ones. */
  public CdcPipeline withSinks(CdcPipeline.Builder pipeline, List<Branch> added) {
    if (!added.isEmpty() && file.optional("sinks").isEmpty()) {
      return pipeline.to(added);
    }
    Setting sinks = file.required("sinks");
    List<Branch> branches =
        Stream.concat(sinks.items().stream().map(new SinkSettings()::read), added.stream())
            .toList();
    if (branches.isEmpty()) {
      throw sinks.error("sinks needs at least one sink");
    }
    return sinks.check(() -> pipeline.to(branches));
  }

  private static Source source(Setting setting) {
    var factories = new Factories<>(SourceFactory.class, "source", List.of());
    Section section = factories.section(setting);
    SourceFactory factory = factories.selectedIn(section);
    return Factories.create(factory, section, factory::create);
  }

  private static void checkpoints(Setting setting, CdcPipeline.Builder pipeline) {
    var factories =
        new Factories<>(CheckpointStoreFactory.class, "checkpoint store", List.of(INTERVAL));
    Section section = factories.section(setting);
    if (factories.isSelectedIn(section)) {
      CheckpointStoreFactory factory = factories.selectedIn(section);
      pipeline.checkpoints(Factories.create(factory, section, factory::create));
    }
    section.read("interval", Setting::duration, pipeline::checkpointInterval);
  }

  private static void declareTable(String name, Section table, CdcPipeline.Builder pipeline) {
    table.read("key", Setting::names, columns -> pipeline.key(name, columns));
    table.read(
        "types",
        Setting::entries,
        types -> types.values().forEach(type -> declareType(name, type, pipeline)));
    ShapingSettings.filters(name, table).forEach(pipeline::filter);
    ShapingSettings.mappings(name, table).forEach(pipeline::map);
  }

  private static void declareType(String table, Setting type, CdcPipeline.Builder pipeline) {
    if (type.text().contains("(") && !type.text().contains(")")) {
      throw type.error(
          "between { and }, a type with a comma goes in quotes, as in \"decimal(12,2)\"");
    }
    type.as(text -> pipeline.types(table, Map.of(type.name(), text)));
  }
}
