package io.cdcsink.pipeline;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Header;
import io.cdcsink.change.Json;
import io.cdcsink.change.Row;
import io.cdcsink.deadletter.FileDeadLetters;
import io.cdcsink.source.FileSource;
import io.cdcsink.status.RunSummary;
import io.cdcsink.testkit.MemorySink;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FilesTest {
  private static final String FIRST =
      "{\"op\":\"c\",\"after\":{\"id\":1,\"name\":\"Zoë\"},\"source\":{\"table\":\"users\",\"lsn\":1}}";
  private static final String SECOND =
      Json.of(
              Map.of(
                  "topic",
                  "t",
                  "key",
                  "{\"id\":2}",
                  "value",
                  FIRST.replace(":1", ":2"),
                  "headers",
                  Map.of("h", "v")))
          .text();

  @TempDir Path folder;
  private final MemorySink sink = MemorySink.create();

  private CdcPipeline.Builder reading(byte[] contents) throws IOException {
    return CdcPipeline.from(FileSource.of(Files.write(folder.resolve("records"), contents)))
        .key("users", "id");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "%s\n%s\n",
        "%s\n%s",
        "\uFEFF%s\r\n%s\r\n",
        "\n\n  %s \n \t\r\n\uFEFF%s\n\n",
        "%s\r%s\r"
      })
  void readsBareEnvelopesAndRecordsHoweverTheFileWasSaved(String layout) throws IOException {
    RunSummary summary =
        reading(layout.formatted(FIRST, SECOND).getBytes(UTF_8)).to(sink).run().block();

    assertThat(summary.records()).isEqualTo(2);
    assertThat(sink.rows("users").values())
        .extracting(row -> row.get("name"))
        .containsExactly("Zoë", "Zoë");
    assertThat(Pipelines.sent(sink))
        .extracting(change -> Header.find(change.headers(), "h"))
        .containsOnly(null, "v");
  }

  @Test
  void readsGzipAndNamesOneThatIsCutShort() throws IOException {
    var zipped = new ByteArrayOutputStream();
    try (var out = new GZIPOutputStream(zipped)) {
      out.write((FIRST + "\n" + SECOND).getBytes(UTF_8));
    }
    assertThat(reading(zipped.toByteArray()).to(sink).run().block().records()).isEqualTo(2);

    CdcPipeline cut = reading(Arrays.copyOf(zipped.toByteArray(), zipped.size() - 20)).to(sink);
    assertThatThrownBy(() -> cut.run().block()).hasMessageContaining("cut short");
  }

  @Test
  void aDamagedLineIsADeadLetterWithItsOwnBytes() throws IOException {
    byte[] latin1 = FIRST.getBytes(ISO_8859_1);
    var file = new ByteArrayOutputStream();
    file.writeBytes((SECOND + "\n\n").getBytes(UTF_8));
    file.writeBytes(latin1);
    Path dead = Files.writeString(folder.resolve("dead.jsonl"), "{\"half a line");

    reading(file.toByteArray()).deadLetters(FileDeadLetters.of(dead)).to(sink).run().block();

    Row letter = Row.fromJson(Files.readAllLines(dead).get(1));
    assertThat(letter.get("format")).isEqualTo(1L);
    assertThat(letter.text("reason")).contains("not UTF-8");
    assertThat(letter.text("records"))
        .contains("\"offset\":3", Base64.getEncoder().encodeToString(latin1));
    assertThat(sink.rows("users")).containsOnlyKeys("2");
  }

  @Test
  void namesWhatIsWrongWithAFile() throws IOException {
    assertThatThrownBy(
            () -> CdcPipeline.from(FileSource.of(folder.resolve("nope"))).to(sink).run().block())
        .hasMessageContainingAll("nope", "no such file");
    assertThatThrownBy(() -> reading(FIRST.getBytes(UTF_16)).to(sink).run().block())
        .hasMessageContaining("UTF-16");
    assertThatThrownBy(() -> reading((FIRST + "\nnope").getBytes(UTF_8)).to(sink).run().block())
        .hasMessageContaining("records line 2");
    assertThatThrownBy(() -> reading("x".repeat(33 << 20).getBytes(UTF_8)).to(sink).run().block())
        .hasMessageContaining("longer than 32 MiB");
    assertThatThrownBy(
            () ->
                reading(new byte[0]).deadLetters(FileDeadLetters.of(folder)).to(sink).run().block())
        .hasMessageContaining("Cannot write dead letters");
  }

  @Test
  void anUpdateOfADeclaredKeyMovesTheRow() throws IOException {
    String moved =
        "{\"op\":\"u\",\"before\":{\"id\":1},\"after\":{\"id\":5},\"source\":{\"table\":\"users\",\"lsn\":2}}";

    reading((FIRST + "\n" + moved).getBytes(UTF_8)).to(sink).run().block();

    assertThat(sink.rows("users")).containsOnlyKeys("5");
  }
}
