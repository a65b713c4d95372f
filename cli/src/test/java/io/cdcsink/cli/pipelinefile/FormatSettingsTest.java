package io.cdcsink.cli.pipelinefile;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.cdcsink.change.Change;
import io.cdcsink.change.Header;
import io.cdcsink.change.Json;
import io.cdcsink.config.ConfigException;
import io.cdcsink.format.Decoder;
import io.cdcsink.format.Format;
import io.cdcsink.pipelinefile.internal.settings.FormatSettings;
import io.cdcsink.pipelinefile.internal.yaml.YamlFile;
import io.cdcsink.source.SourceRecord;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FormatSettingsTest {
  private static final String EVENT =
      """
      {"operation":"insert","table":"t","timestamp":5,"after":{"rev":7}}""";

  @TempDir Path folder;

  private Format read(String yaml) throws IOException {
    Path file = Files.writeString(folder.resolve("p.yaml"), yaml);
    return new FormatSettings()
        .read(YamlFile.read(file, Map.of(), List.of(FormatSettings.FORMAT)).required("format"));
  }

  private static Change decode(Format format, String topic, byte[] value) {
    var record =
        new SourceRecord(topic, 3, "1".getBytes(UTF_8), value, List.of(Header.of("v", "9")));
    Decoder decoder = format.decoder(topic, null);
    decoder.prepare(List.of(record)).block();
    return decoder.decode(record).get(0);
  }

  /** The table shows which envelope read it, since a bare row's is its topic. */
  private static String tableAndVersion(Format format, String topic) {
    Change change = decode(format, topic, EVENT.getBytes(UTF_8));
    return change.table() + " " + change.version();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      auto                                    | t time(5, 0, 3, 0)
      Plain                                   | t time(5, 0, 3, 0)
      rows                                    | topic offset(3, 0)
      {name: rows}                            | topic offset(3, 0)
      {versionFrom: offset}                   | t offset(3, 0)
      {versionFrom: {header: v}}              | t header(9, 0, 0)
      {name: plain, versionFrom: {column: rev}} | t column(7, 0)
      """)
  void isANameOrASection(String setting, String expected) throws IOException {
    assertThat(tableAndVersion(read("format: " + setting), "topic")).isEqualTo(expected);
  }

  @Test
  void theFirstPatternThatMatchesWinsAndInheritsWhatItDoesNotSet() throws IOException {
    Format format =
        read(
            """
            format:
              name: plain
              versionFrom: {header: v}
              topics:
                old\\.own: {versionFrom: record}
                'old\\..*': rows
            """);

    assertThat(tableAndVersion(format, "old.own")).isEqualTo("t time(5, 0, 3, 0)");
    assertThat(tableAndVersion(format, "old.users")).isEqualTo("old.users header(9, 0, 0)");
    assertThat(tableAndVersion(format, "new")).isEqualTo("t header(9, 0, 0)");
  }

  @Test
  void aRegistryMakesItAvro() throws IOException {
    HttpServer registry =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    byte[] schema =
        Json.of(Map.of("schema", "{\"type\":\"map\",\"values\":\"int\"}")).text().getBytes(UTF_8);
    registry.createContext(
        "/schemas/ids/1",
        exchange -> {
          boolean known =
              "Basic bWU6cHc=".equals(exchange.getRequestHeaders().getFirst("Authorization"));
          exchange.sendResponseHeaders(known ? 200 : 401, schema.length);
          exchange.getResponseBody().write(schema);
          exchange.close();
        });
    registry.start();
    try {
      Format format =
          read(
              "format: {name: rows, registry: {url: 'http://127.0.0.1:%d', username: me, password: pw}}"
                  .formatted(registry.getAddress().getPort()));

      assertThat(decode(format, "t", new byte[] {0, 0, 0, 0, 1, 2, 2, 'n', 14, 0}).row().get("n"))
          .isEqualTo(7L);
    } finally {
      registry.stop(0);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      debezum                                 | Use one of auto, debezium, versioned, flattened, rows
      avro                                    | Avro needs its schema registry
      {name: avro}                            | Avro needs its schema registry
      {version: offset}                       | Did you mean "versionFrom"?
      {versionFrom: rev}                      | must be record, offset, {header: NAME} or {column: NAME}
      {versionFrom: {header: a, column: b}}   | exactly one of header, column
      {topics: {"*.users": rows}}             | *.users is not a regular expression
      {registry: "me:s3cret@host"}            | looks like https://host:8081
      {registry: {url: "http://h", username: me, password: s3cret, token: s3cret}} | exactly one of password, token
      {registry: {url: "https://h", caCertificate: p.yaml}} | PEM certificate
      """)
  void aMistakeIsNamedWithItsLine(String setting, String message) {
    assertThatThrownBy(() -> read("\nformat: " + setting))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll("line 2", message)
        .hasMessageNotContaining("s3cret");
  }
}
