package io.cdcsink.pipelinefile;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Row;
import io.cdcsink.config.ConfigException;
import io.cdcsink.config.ConfigKey;
import io.cdcsink.config.ConfigType;
import io.cdcsink.config.FormatFactory;
import io.cdcsink.config.PipelineExtension;
import io.cdcsink.config.Section;
import io.cdcsink.config.Setting;
import io.cdcsink.config.SinkFactory;
import io.cdcsink.format.Format;
import io.cdcsink.format.Formats;
import io.cdcsink.shape.Mappings;
import io.cdcsink.sink.Sink;
import io.cdcsink.testkit.TestChange;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Mono;

/** What an application, or a jar on the class path, adds to a pipeline file. */
class ExtendingTest {
  private static final String SOURCE = "source: {file: records.jsonl}\n";

  @TempDir Path folder;
  private final ClassLoader original = Thread.currentThread().getContextClassLoader();
  private final List<Row> written = new CopyOnWriteArrayList<>();
  private final Sink sink =
      Sink.blocking("mine", batch -> batch.changes().forEach(change -> written.add(change.row())));

  public static class Discard implements SinkFactory {
    @Override
    public ConfigKey key() {
      return new ConfigKey(
          "discard",
          ConfigType.sectionOf(new ConfigKey("after", ConfigType.Scalar.DURATION, "")),
          "");
    }

    @Override
    public Sink create(Setting settings, String name, Map<String, Section> tables) {
      settings.section().optional("after").ifPresent(Setting::duration);
      return Sink.of("discard", batch -> Mono.empty());
    }
  }

  public static final class SameName extends Discard {}

  public static final class Reserved extends Discard {
    @Override
    public ConfigKey key() {
      return new ConfigKey("filter", ConfigType.Scalar.TEXT, "");
    }
  }

  public static final class NoDriver extends Discard {
    @Override
    public Sink create(Setting settings, String name, Map<String, Section> tables) {
      throw new NoClassDefFoundError("com/acme/Driver");
    }
  }

  public static final class Stamp implements PipelineExtension {
    @Override
    public ConfigKey key() {
      return new ConfigKey("stamp", ConfigType.Scalar.TEXT, "");
    }

    @Override
    public void configure(Setting settings, CdcPipeline.Builder pipeline) {
      String text = settings.text();
      pipeline.map(Mappings.compute("stamp", row -> text + row.columns()));
    }
  }

  public static final class Acme implements FormatFactory {
    @Override
    public ConfigKey key() {
      return new ConfigKey("acme", ConfigType.sectionOf(), "");
    }

    @Override
    public Format create(Optional<Setting> settings, Format envelope) {
      return Formats.debezium();
    }
  }

  @BeforeEach
  void writeRecords() throws IOException {
    Files.writeString(
        folder.resolve("records.jsonl"),
        new String(TestChange.update("users", 1).with("email", "a@b").toRecord().value(), UTF_8));
    Thread.currentThread()
        .setContextClassLoader(new URLClassLoader(new URL[] {folder.toUri().toURL()}, original));
  }

  @AfterEach
  void restoreTheClassLoader() {
    Thread.currentThread().setContextClassLoader(original);
  }

  private void register(Class<?> type, String... factories) throws IOException {
    Files.write(
        Files.createDirectories(folder.resolve("META-INF/services")).resolve(type.getName()),
        Stream.of(factories).map(name -> getClass().getName() + "$" + name).toList());
  }

  private PipelineFile read(String yaml) throws IOException {
    return PipelineFile.read(Files.writeString(folder.resolve("p.yaml"), yaml));
  }

  private void assertRefused(String yaml, String... texts) {
    assertThatThrownBy(() -> read(yaml).build())
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll(texts);
  }

  @Test
  void theFileShapesFirstThenAnExtensionThenTheApplication() throws IOException {
    register(PipelineExtension.class, "Stamp");

    read(SOURCE + "stamp: saw\ntables: {users: {key: id, drop: email}}")
        .configure(pipeline -> pipeline.map(Mappings.rename(Map.of("stamp", "renamed"))))
        .addSink(sink)
        .build()
        .run()
        .block();

    assertThat(written).containsExactly(Row.fromJson("{\"id\":1,\"renamed\":\"saw[id]\"}"));
  }

  @Test
  void anAddedSinkRunsBesideTheFilesOwn() throws IOException {
    register(SinkFactory.class, "Discard");

    var summary =
        read(SOURCE + "tables: {users: {key: id}}\nsinks: [discard: {}]")
            .addSink(sink)
            .build()
            .run()
            .block();

    assertThat(summary.sinks()).containsOnlyKeys("discard", "mine");
    assertThat(written).hasSize(1);
  }

  @Test
  void aFormatIsChosenByItsNameOrItsKey() throws IOException {
    register(FormatFactory.class, "Acme");

    for (String format : List.of("acme", "{name: ACME}", "{acme: {}}")) {
      read(SOURCE + "tables: {users: {key: id}}\nformat: " + format)
          .addSink(sink)
          .build()
          .run()
          .block();
    }

    assertThat(written).hasSize(3);
    assertRefused(SOURCE + "format: acne", "line 2", "debezium", "acme", "plugins folder");
  }

  @Test
  void aFactorysKeysAreCheckedAsOursAre() throws IOException {
    register(SinkFactory.class, "Discard");

    assertRefused(
        SOURCE + "sinks:\n- discard: {afer: 1s}",
        "line 3: unknown key \"afer\" in discard. Did you mean \"after\"?");
    assertRefused(SOURCE + "sinks:\n- discard: {after: 1}", "line 3: after: expected a duration");
    assertRefused(
        SOURCE + "sinks:\n- discard:\n  name: other", "line 4", "names its sink \"discard\"");
  }

  @Test
  void anUnknownKindListsTheKindsFound() throws IOException {
    assertRefused(SOURCE + "sinks: [kafka: {}]", "The kinds of sink found are: none.");
    register(SinkFactory.class, "Discard");

    assertRefused(
        SOURCE + "sinks: [kafka: {}]",
        "line 2: unknown key \"kafka\" in sinks. The kinds of sink found are: discard. To add a jar");
    assertRefused(SOURCE + "sinks: [discrad: {}]", "Did you mean \"discard\"?");
    assertRefused("source: {pulsar: {}}", "The kinds of source found are: file, kafka.");
    assertRefused(
        SOURCE + "checkpoints: {redis: x}", "The kinds of checkpoint store found are: none.");
  }

  @Test
  void aFactoryThatClashesOrCannotLoadIsNamed() throws IOException {
    String yaml = SOURCE + "sinks: [discard: {}]";

    register(SinkFactory.class, "Discard", "SameName");
    assertRefused(yaml, "\"discard\" is registered twice", "$Discard in", "$SameName in");
    register(SinkFactory.class, "Reserved");
    assertRefused(yaml, "$Reserved registers a sink as \"filter\"");
    register(SinkFactory.class, "Gone");
    assertRefused(yaml, "Cannot load a sink", "$Gone not found", folder.getFileName().toString());
    register(SinkFactory.class, "NoDriver");
    assertRefused(yaml, "line 2: discard cannot load a class", "com/acme/Driver");
  }
}
