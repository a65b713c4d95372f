package io.cdcsink.debezium;

import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.failure.SetupException;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.server.Certificate;
import io.cdcsink.testkit.server.PostgresServer;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.Map;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WrongSetupTest {
  private static final String TRUST_STORE = "javax.net.ssl.trustStore";

  private static AbstractThrowableAssert<?, ?> assertStops(DebeziumSource.Builder source) {
    var pipeline = Shop.pipeline(source.build()).to(MemorySink.create());
    return assertThatThrownBy(() -> pipeline.run().block(Duration.ofSeconds(90)))
        .isInstanceOf(SetupException.class);
  }

  @Test
  void namesAWrongPasswordWalLevelOrAddress() {
    try (var server = PostgresServer.startSecured(Map.of("wal_level", "replica"))) {
      String url = server.database("postgres").url();

      assertStops(DebeziumSource.builder(url).password("hunter2"))
          .hasMessageContaining("password authentication failed")
          .hasMessageNotContaining("hunter2");
      assertStops(
              DebeziumSource.builder(
                      "postgresql://nobody@" + server.address() + "/postgres?sslmode=verify-full")
                  .credentials(PostgresServer.USER, PostgresServer.PASSWORD)
                  .caCertificate(Certificate.loopback().pem()))
          .hasMessageContaining("wal_level = replica");
      server.kill();
      assertStops(DebeziumSource.builder(url))
          .hasMessageContainingAll(server.address(), "Check the address");
    }
  }

  @Test
  void verifiesTheServerByTheJvmsAuthoritiesWhenNoneIsNamed(@TempDir Path folder) throws Exception {
    var authorities = KeyStore.getInstance("JKS");
    authorities.load(null, null);
    try (InputStream pem = Files.newInputStream(Certificate.loopback().pem());
        OutputStream file = Files.newOutputStream(folder.resolve("trusted"))) {
      authorities.setCertificateEntry(
          "test", CertificateFactory.getInstance("X.509").generateCertificate(pem));
      authorities.store(file, new char[0]);
    }
    try (var server = PostgresServer.startSecured(Map.of());
        var shop = new Shop(server, 1)) {
      var source = DebeziumSource.builder(shop.database.url() + "?sslmode=verify-full");
      assertStops(source).hasMessageContaining("is not trusted");

      System.setProperty(TRUST_STORE, folder.resolve("trusted").toString());
      shop.catchUp(source);

      shop.assertCopied("items");
    } finally {
      System.clearProperty(TRUST_STORE);
    }
  }

  @Test
  void namesAWrongTablePermissionOrProperty() {
    try (var shop = new Shop(PostgresServer.shared(), 1)) {
      String user = shop.database.name();
      shop.database.execute("CREATE TABLE keyless (n int); CREATE USER " + user);

      assertStops(shop.source().tables("Items"))
          .hasMessageContaining("no logged table public.Items");
      assertStops(shop.source().tables("keyless")).hasMessageContaining("REPLICA IDENTITY FULL");
      var limited = DebeziumSource.builder(shop.database.url() + "?user=" + user).slot(user);
      assertStops(limited).hasMessageContainingAll("permission denied", "CREATE PUBLICATION");
      shop.database.execute(
          "CREATE PUBLICATION %1$s FOR TABLE items; GRANT CREATE ON DATABASE %1$s TO %1$s"
              .formatted(user));
      assertStops(limited).hasMessageContainingAll("permission denied", "REPLICATION");
      assertStops(shop.source().property("decimal.handling.mode", "roughly"))
          .hasMessageContaining("decimal.handling.mode");
    }
  }

  @Test
  void refusesSettingsThatWouldBreakTheGuarantees() {
    var builder = DebeziumSource.builder("postgresql://localhost/shop");

    assertThatIllegalArgumentException().isThrownBy(() -> builder.publication("a'; --"));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder.property("lsn.flush.mode", "connector_and_driver"));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder.property("snapshot.mode", "always"));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder.property("table.include.list", "public.a"))
        .withMessageContaining("tables()");
  }
}
