package io.cdcsink.pipeline;

import static io.cdcsink.pipeline.Pipelines.order;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.util.Throwables.getStackTrace;
import static org.awaitility.Awaitility.await;

import io.cdcsink.RunningPipeline;
import io.cdcsink.kafka.KafkaDeadLetters;
import io.cdcsink.kafka.KafkaSource;
import io.cdcsink.status.Health;
import io.cdcsink.status.RunSummary;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.server.Certificate;
import io.cdcsink.testkit.server.KafkaServer;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What needs a broker of its own: SASL over TLS, and a crash. */
class SecuredKafkaTest {
  private static final String LOGIN =
      "org.apache.kafka.common.security.plain.PlainLoginModule required ";
  private static String secureAddress;
  @AutoClose private static KafkaServer kafka;

  private final KafkaTopic topic = new KafkaTopic(kafka, 1);
  private final MemorySink sink = MemorySink.create();

  @BeforeAll
  static void startBroker() throws IOException {
    secureAddress = "127.0.0.1:" + KafkaServer.freePort();
    Certificate certificate = Certificate.loopback();
    kafka =
        KafkaServer.start(
            Map.of(
                "listeners",
                "SASL_SSL://" + secureAddress,
                "advertised.listeners",
                "SASL_SSL://" + secureAddress,
                "sasl.enabled.mechanisms",
                "PLAIN",
                "listener.name.sasl_ssl.plain.sasl.jaas.config",
                LOGIN + "user_app=\"right\";",
                "ssl.keystore.type",
                "PEM",
                "ssl.keystore.key",
                Files.readString(certificate.keyPem()),
                "ssl.keystore.certificate.chain",
                Files.readString(certificate.pem())));
  }

  private KafkaSource.Builder secured(String login) {
    return topic
        .source()
        .bootstrapServers(secureAddress)
        .stopAtEnd()
        .properties(
            Map.of(
                "security.protocol",
                "SASL_SSL",
                "sasl.mechanism",
                "PLAIN",
                "sasl.jaas.config",
                LOGIN + login));
  }

  private void runTrusting(KafkaSource.Builder source) {
    source
        .property("ssl.truststore.type", "PEM")
        .property("ssl.truststore.location", Certificate.loopback().pem().toString());
    Pipelines.from(source.build()).to(sink).run().block();
  }

  @Test
  void readsWithSaslOverTls() {
    topic.publish(order(1, 1));

    runTrusting(secured("username=\"app\" password=\"right\";"));

    assertThat(sink.rows("orders")).hasSize(1);
  }

  @Test
  void namesAWrongLoginOrCertificateWithoutThePassword() {
    assertThatThrownBy(() -> runTrusting(secured("username=\"app\" password=\"s3cret\";")))
        .hasMessageContaining("refused the login")
        .hasMessageNotContaining("s3cret");
    assertThatThrownBy(() -> runTrusting(secured("username=\"app\" password=my s3cret;")))
        .hasMessageContaining("sasl.jaas.config is malformed")
        .satisfies(e -> assertThat(getStackTrace(e)).doesNotContain("s3cret"));
    assertThatThrownBy(
            () ->
                Pipelines.from(secured("username=\"app\" password=\"right\";").build())
                    .to(sink)
                    .run()
                    .block())
        .hasMessageContaining("SSL handshake failed");
  }

  @Test
  void sendsDeadLettersWithSaslOverTlsAndNamesAWrongLogin() {
    assertThat(sendDeadLetter("right").sink("memory").deadLettered()).isOne();
    assertThatThrownBy(() -> sendDeadLetter("s3cret"))
        .hasMessageContainingAll("dead-letter queue", "refused the login")
        .satisfies(e -> assertThat(getStackTrace(e)).doesNotContain("s3cret"));
  }

  private RunSummary sendDeadLetter(String password) {
    Map<String, String> properties =
        Map.of(
            "security.protocol", "SASL_SSL",
            "sasl.mechanism", "PLAIN",
            "sasl.jaas.config", LOGIN + "username=\"app\" password=\"" + password + "\";",
            "ssl.truststore.type", "PEM",
            "ssl.truststore.location", Certificate.loopback().pem().toString());
    return Pipelines.from(MemorySource.of(List.of(Pipelines.garbage())))
        .deadLetters(KafkaDeadLetters.of(secureAddress, topic.name, properties))
        .to(sink)
        .run()
        .block();
  }

  @Test
  void reportsABrokerThatIsDownAndGoesOnWhenItIsBack() {
    topic.publish(order(1, 1));
    try (RunningPipeline run =
        Pipelines.from(topic.source().connectTimeout(Duration.ofSeconds(4)).build())
            .to(sink)
            .start()) {
      await().atMost(Duration.ofSeconds(60)).until(() -> topic.committed() == 1);
      kafka.kill();
      await().atMost(Duration.ofSeconds(60)).until(() -> run.health().state() == Health.State.DOWN);

      kafka.restart();
      topic.publish(order(2, 1));
      await()
          .atMost(Duration.ofSeconds(90))
          .until(() -> topic.committed() == 2 && run.health().isUp());
    }
  }
}
