package io.cdcsink.avro;

import static io.cdcsink.avro.AvroRecords.decode;
import static io.cdcsink.avro.AvroRecords.framed;
import static io.cdcsink.avro.AvroRecords.json;
import static io.cdcsink.avro.AvroRecords.record;
import static io.cdcsink.avro.AvroRecords.recordOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.change.Header;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.format.Decoder;
import io.cdcsink.format.Format;
import io.cdcsink.format.Formats;
import io.cdcsink.sink.Delivery;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.status.RunSummary;
import io.cdcsink.testkit.MemoryDeadLetters;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.server.Certificate;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RegistryTest {
  private static final String ITEM = recordOf("{'name':'id','type':'int'}");
  private final SourceRecord item = record(framed(1, ITEM, "{'id':1}"));
  private FakeRegistry registry;

  @BeforeEach
  void start() throws IOException {
    registry = FakeRegistry.plain();
    registry.register(1, ITEM);
  }

  @AfterEach
  void stop() {
    registry.close();
  }

  private static AvroFormat.Builder rowsFrom(String url) {
    return AvroFormat.builder(url).envelope(Formats.rows());
  }

  private void assertReads(AvroFormat.Builder format) {
    assertThat(json(decode(format.build(), item).row())).isEqualTo("{'id':1}");
  }

  @ParameterizedTest
  @ValueSource(ints = {503, 429})
  void anOutageIsWaitedOutAndMakesNoDeadLetter(int status) {
    registry.failingWith = status;
    MemorySource source = MemorySource.of(List.of(item));
    MemorySink sink = MemorySink.create();
    var deadLetters = new MemoryDeadLetters();

    CompletableFuture<RunSummary> run =
        CdcPipeline.from(source)
            .format(rowsFrom(registry.url()).build())
            .delivery(
                Delivery.defaults()
                    .withBackoff(Duration.ofMillis(5), Duration.ofMillis(20))
                    .withAttempts(2))
            .deadLetters(deadLetters)
            .to(sink)
            .run()
            .toFuture();
    await().atMost(Duration.ofMinutes(1)).until(() -> registry.requests.size() > 3);
    assertThat(source.committed()).isZero();
    registry.failingWith = 0;

    assertThat(run.join().records()).isOne();
    assertThat(sink.rows("items")).containsOnlyKeys("1");
    assertThat(deadLetters.letters()).isEmpty();
  }

  @Test
  void aServerThatIsGoneIsAnOutageUnlessAnotherAnswers() throws IOException {
    FakeRegistry gone = FakeRegistry.plain();
    String url = gone.url();
    gone.close();

    assertThatThrownBy(() -> decode(rowsFrom(url).build(), item))
        .isInstanceOf(UnavailableException.class)
        .hasMessageContaining(url);
    assertReads(rowsFrom(url + ", " + registry.url() + "/"));
  }

  @Test
  void sendsCredentialsOrATokenAndNeverPrintsThem() {
    registry.requiredAuthorization =
        "Basic " + Base64.getEncoder().encodeToString("me:s3@cret".getBytes(UTF_8));
    String withPassword = registry.url().replace("//", "//me:s3%40cret@");
    assertReads(rowsFrom(registry.url()).credentials("me", "s3@cret"));
    assertReads(rowsFrom(withPassword));

    registry.requiredAuthorization = "Bearer abc";
    assertReads(rowsFrom(registry.url()).token("abc\n"));
    assertThatThrownBy(() -> decode(rowsFrom(withPassword).build(), item))
        .isInstanceOf(SetupException.class)
        .hasMessageContainingAll("401", "credentials")
        .hasMessageNotContaining("cret");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "registry:8081",
        "ftp://me:s3cret@host",
        "http://me:s3cret @host",
        "http://host?p=s3cret"
      })
  void refusesWhatIsNoUrl(String url) {
    assertThatThrownBy(() -> AvroFormat.builder(url))
        .hasMessageContaining("https://host:8081")
        .hasMessageNotContaining("s3cret");
  }

  @Test
  void trustsOnlyTheAuthorityThatItIsGiven() throws Exception {
    Certificate certificate = Certificate.loopback();
    try (FakeRegistry secured = FakeRegistry.tls(certificate)) {
      secured.register(1, ITEM);

      assertReads(rowsFrom(secured.url()).caCertificate(certificate.pem()));
      assertThatThrownBy(() -> decode(rowsFrom(secured.url()).build(), item))
          .isInstanceOf(SetupException.class)
          .hasMessageContaining("caCertificate");
    }
  }

  @Test
  void asksOnceForASchemaAndReadsMoreAtOnceThanItCaches() {
    var client =
        new Registry(HttpClient.newHttpClient(), List.of(URI.create(registry.url() + "/")), null);
    var cacheOfThree = new WriterSchemas(client, 3);
    Format format =
        (topic, state) -> new AvroDecoder(cacheOfThree, Formats.rows().decoder(topic, state));
    decode(format, item);
    decode(format, item);
    assertThat(registry.requests).containsExactly("/schemas/ids/1");

    List<SourceRecord> records = new ArrayList<>();
    for (int id = 2; id <= 10; id++) {
      registry.register(id, ITEM);
      records.add(record(ByteBuffer.wrap(item.value().clone()).putInt(1, id).array()));
    }
    Decoder decoder = format.decoder("items", null);
    decoder.prepare(records).block();
    assertThat(records).allSatisfy(record -> assertThat(decoder.decode(record)).hasSize(1));

    decode(format, item);
    assertThat(Collections.frequency(registry.requests, "/schemas/ids/1")).isEqualTo(2);
  }

  @Test
  void aSchemaThatWasMissingIsAskedForAgain() {
    Format format = rowsFrom(registry.url()).build();
    SourceRecord later = record(framed(2, ITEM, "{'id':1}"));
    assertThatThrownBy(() -> decode(format, later))
        .isInstanceOf(BadChangeException.class)
        .hasMessageContaining("does not have");

    registry.register(2, ITEM);

    assertThat(json(decode(format, later).row())).isEqualTo("{'id':1}");
  }

  @Test
  void aSchemaThatIsNotAvroIsRefusedByName() {
    registry.answer("schemas/ids/1", Map.of("schema", "message M {}", "schemaType", "PROTOBUF"));
    assertThatThrownBy(() -> decode(rowsFrom(registry.url()).build(), item))
        .isInstanceOf(BadChangeException.class)
        .hasMessageContaining("PROTOBUF");

    registry.register(1, recordOf("{'name':'id','type':'Unknown'}"));
    assertThatThrownBy(() -> decode(rowsFrom(registry.url()).build(), item))
        .isInstanceOf(BadChangeException.class)
        .hasMessageContaining("not valid Avro");
  }

  @Test
  void followsReferencesEachOnce() {
    String size = "{'type':'enum','name':'Size','symbols':['S','L']}";
    String box = "{'type':'record','name':'Box','fields':[{'name':'size','type':%s}]}";
    String whole = recordOf("{'name':'box','type':%s},{'name':'size','type':'Size'}");
    Map<String, ?> toSize = Map.of("name", "Size", "subject", "a size/x", "version", 3);
    Map<String, ?> toBox = Map.of("name", "Box", "subject", "box", "version", 1);
    registry.answer("subjects/a%20size%2Fx/versions/3", Map.of("schema", size.replace('\'', '"')));
    registry.answer(
        "subjects/box/versions/1",
        Map.of(
            "schema", box.formatted("'Size'").replace('\'', '"'), "references", List.of(toSize)));
    registry.answer(
        "schemas/ids/1",
        Map.of(
            "schema",
            whole.formatted("'Box'").replace('\'', '"'),
            "references",
            List.of(toBox, toSize)));
    String value = "{'box':{'size':'L'},'size':'S'}";

    Change change =
        decode(
            rowsFrom(registry.url()).build(),
            record(framed(1, whole.formatted(box.formatted(size)), value)));

    assertThat(json(change.row())).isEqualTo(value);
    assertThat(registry.requests).hasSize(3);
  }

  @Test
  void aHeaderCanNameTheSchemaByItsGuid() {
    registry.answer("schemas/guids/" + new UUID(7, 8), Map.of("schema", ITEM.replace('\'', '"')));
    var header =
        new Header(
            "__value_schema_id",
            ByteBuffer.allocate(17).put((byte) 1).putLong(7).putLong(8).array());
    var record =
        new SourceRecord(
            "items", 0, item.key(), AvroRecords.avro(ITEM, "{'id':0}"), List.of(header));

    assertThat(json(decode(rowsFrom(registry.url()).build(), record).row())).isEqualTo("{'id':0}");
  }
}
