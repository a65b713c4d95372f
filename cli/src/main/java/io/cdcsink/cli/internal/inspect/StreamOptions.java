package io.cdcsink.cli.internal.inspect;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.CdcPipeline;
import io.cdcsink.avro.AvroFormat;
import io.cdcsink.cli.internal.command.PipelineCommand;
import io.cdcsink.format.Format;
import io.cdcsink.internal.shared.ByteOrderMark;
import io.cdcsink.kafka.KafkaSource;
import io.cdcsink.pipelinefile.internal.settings.Flags;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.FileSource;
import io.cdcsink.source.Source;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Collectors;
import org.apache.commons.lang3.Validate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import reactor.core.publisher.Mono;

/** The flags that say which stream to inspect, and how to read it. */
final class StreamOptions {
  @Parameters(
      arity = "0..1",
      paramLabel = "FILE",
      description =
          "Records as JSON lines, plain or gzip; or a pipeline's .yaml, for its source, format and redaction.")
  private @Nullable Path file;

  @Option(names = "--bootstrap-servers", paramLabel = "HOST:PORT", description = "Read Kafka.")
  private @Nullable String servers;

  @Option(names = "--topic", split = ",", paramLabel = "TOPIC", description = "Repeatable.")
  private List<String> topics = new ArrayList<>();

  @Option(names = "--topic-pattern", paramLabel = "REGEX", description = "In place of --topic.")
  private @Nullable String pattern;

  @Option(
      names = "--kafka-properties",
      paramLabel = "FILE",
      description = "Consumer properties, such as those of SASL and TLS.")
  private @Nullable Path properties;

  @Option(
      names = "--format",
      paramLabel = "NAME",
      description = "Default: recognised from the records.")
  private @Nullable String format;

  @Option(names = "--registry", paramLabel = "URL", description = "The schema registry, for Avro.")
  private @Nullable String registry;

  @Option(
      names = "--key",
      paramLabel = "TABLE=COLUMNS",
      description = "Declares a table's key. Repeatable.")
  private Map<String, String> keys = new LinkedHashMap<>();

  @Option(
      names = "--type",
      paramLabel = "TABLE.COLUMN=TYPE",
      description = "Declares a type, such as decimal(12,2). Repeatable.")
  private Map<String, String> types = new LinkedHashMap<>();

  /** The stream's title in a report. */
  String title() {
    return file != null
        ? String.valueOf(file.getFileName())
        : requireNonNullElse(pattern, String.join(", ", topics));
  }

  boolean reads(Path other) {
    try {
      return file != null && Files.isSameFile(file, other);
    } catch (IOException oneIsMissing) {
      return false;
    }
  }

  CdcPipeline pipeline() {
    if (file != null && title().toLowerCase(Locale.ROOT).matches(".*\\.ya?ml")) {
      Validate.isTrue(
          !readsKafka() && format == null && registry == null && keys.isEmpty() && types.isEmpty(),
          "With a pipeline file, the source, format, keys and types are set in that file");
      return PipelineCommand.read(file).build();
    }
    Format envelope = Flags.format(requireNonNullElse(format, "auto"));
    CdcPipeline.Builder pipeline =
        CdcPipeline.from(source())
            .format(
                registry == null
                    ? envelope
                    : AvroFormat.builder(registry).envelope(envelope).build());
    keys.forEach((table, columns) -> pipeline.key(table, columns(columns).toArray(String[]::new)));
    types.forEach(
        (column, type) -> pipeline.types(tableOf(column), Map.of(columnOf(column), type)));
    return pipeline.to(Sink.of("none", batch -> Mono.empty()));
  }

  private boolean readsKafka() {
    return servers != null || pattern != null || properties != null || !topics.isEmpty();
  }

  private Source source() {
    Validate.isTrue(
        (file != null) != readsKafka(), "Name either a file, or --bootstrap-servers and --topic");
    if (file != null) {
      Validate.isTrue(Files.exists(file), "There is no file %s", file);
      return FileSource.of(file);
    }
    Validate.isTrue(
        servers != null || properties != null, "Reading Kafka needs --bootstrap-servers");
    Validate.isTrue(
        topics.isEmpty() != (pattern == null),
        "Reading Kafka needs either --topic or --topic-pattern");
    // The builder needs a group, which inspecting never joins.
    KafkaSource.Builder kafka =
        KafkaSource.builder().properties(kafkaProperties()).groupId("unused");
    Optional.ofNullable(servers).ifPresent(kafka::bootstrapServers);
    return (pattern == null
            ? kafka.topics(topics.toArray(String[]::new))
            : kafka.topicPattern(pattern))
        .build();
  }

  private Map<String, String> kafkaProperties() {
    var loaded = new Properties();
    try {
      if (properties != null) {
        loaded.load(new StringReader(ByteOrderMark.strip(Files.readString(properties))));
      }
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "Cannot read " + properties + ": " + e.getClass().getSimpleName(), e);
    }
    return loaded.stringPropertyNames().stream()
        .collect(Collectors.toMap(name -> name, name -> loaded.getProperty(name).strip()));
  }

  static List<String> columns(String list) {
    return List.of(list.strip().split("\\s*,\\s*", -1));
  }

  static String tableOf(String column) {
    Validate.isTrue(
        column.lastIndexOf('.') > 0, "Write %s with its table, as in orders.total", column);
    return column.substring(0, column.lastIndexOf('.'));
  }

  static String columnOf(String column) {
    return column.substring(tableOf(column).length() + 1);
  }
}
