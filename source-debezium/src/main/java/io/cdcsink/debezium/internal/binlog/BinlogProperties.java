package io.cdcsink.debezium.internal.binlog;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.cdcsink.change.Json;
import io.cdcsink.database.internal.mysql.MysqlUrl;
import io.cdcsink.debezium.internal.SeededOffsets;
import io.cdcsink.debezium.internal.catalog.Patterns;
import io.cdcsink.failure.SetupException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;

/** Debezium's properties for reading a binary log. */
public final class BinlogProperties {
  private static final Map<String, String> DEFAULTS =
      Map.ofEntries(
          Map.entry("skipped.operations", "none"),
          Map.entry("tombstones.on.delete", "false"),
          Map.entry("extended.headers.enabled", "false"),
          Map.entry("poll.interval.ms", "50"),
          Map.entry("max.batch.size", "1024"),
          Map.entry("max.queue.size", "4096"),
          Map.entry("max.queue.size.in.bytes", String.valueOf(32 << 20)),
          Map.entry("record.processing.threads", "1"),
          Map.entry("executor.shutdown.timeout.ms", "1000"));

  private static final Map<String, String> FIXED =
      Map.ofEntries(
          Map.entry("offset.storage", SeededOffsets.NAME),
          Map.entry("schema.history.internal", SeededHistory.class.getName()),
          Map.entry("snapshot.locking.mode", "none"),
          Map.entry("include.schema.changes", "false"),
          // It orders the events of a transaction that share one position.
          Map.entry("provide.transaction.metadata", "true"),
          Map.entry("heartbeat.interval.ms", "20"),
          // The pipeline retries, from its checkpoint, and its health says that it does.
          Map.entry("connect.keep.alive", "false"),
          Map.entry("errors.max.retries", "0"));

  private static final String TRUST_STORE_PASSWORD = "authorities";

  private BinlogProperties() {}

  public static void check(String name, String value) {
    if (name.matches("schema\\.history\\.internal|database\\.(in|ex)clude\\.list|transforms")
        || !FIXED.getOrDefault(name, value).equals(value)) {
      throw new IllegalArgumentException(
          name
              + " cannot be set for MySQL or MariaDB: cdcsink takes the snapshots and keeps the positions");
    }
  }

  /** Those that decide a row's form. */
  static Map<String, String> ofValues(BinlogSource source) {
    Map<String, String> properties = new HashMap<>();
    properties.put("topic.prefix", source.origin());
    properties.put("bigint.unsigned.handling.mode", "precise");
    properties.putAll(source.overrides());
    return properties;
  }

  /** The server's heartbeats show a bounded read that it has ended, so it asks for many. */
  static Properties forStreaming(
      BinlogSource source, BinlogServer server, BinlogProgress from, boolean isBounded) {
    boolean isMariaDb = server.isMariaDb();
    var properties = new Properties();
    properties.putAll(DEFAULTS);
    properties.put("name", source.name());
    // Two engines with the same JMX names would wait for each other.
    properties.put("custom.metric.tags", "run=" + UUID.randomUUID());
    properties.put(
        "database.server.id",
        String.valueOf(ThreadLocalRandom.current().nextInt(1 << 20, 1 << 30)));
    properties.putAll(ofValues(source));
    properties.putAll(FIXED);
    properties.put("connect.keep.alive.interval.ms", isBounded ? "10" : "1000");
    properties.put("snapshot.mode", "no_data");
    properties.put("connector.class", connectorClass(isMariaDb));
    properties.put(
        "table.include.list",
        from.definitions().keySet().stream().map(Patterns::literal).collect(joining(",")));
    properties.put(
        SeededOffsets.SEED, Json.of(Map.of("file", from.file(), "pos", from.position())).text());
    properties.merge("converters", "cdcsink", (theirs, ours) -> theirs + "," + ours);
    properties.put("cdcsink.type", TypeAliases.class.getName());
    properties.put("cdcsink.mariadb", String.valueOf(isMariaDb));
    addLogin(properties, source.address(), isMariaDb, server.isEncrypted());
    return properties;
  }

  static String connectorClass(boolean isMariaDb) {
    if (isMariaDb) {
      return "io.debezium.connector.mariadb.MariaDbConnector";
    } else if (BinlogProperties.class.getResource("/com/mysql/cj/jdbc/Driver.class") == null) {
      throw new SetupException(
          "Reading MySQL's log takes its own driver, whose licence keeps it out of cdcsink. Put the jar"
              + " of com.mysql:mysql-connector-j in the plugins folder, or add it to your build.");
    }
    return "io.debezium.connector.mysql.MySqlConnector";
  }

  private static void addLogin(
      Properties properties, MysqlUrl address, boolean isMariaDb, boolean isEncrypted) {
    properties.put("database.hostname", address.host());
    properties.put("database.port", String.valueOf(address.port()));
    properties.put("database.user", address.user());
    properties.put("database.password", address.settings().getOrDefault("password", ""));
    String mode = address.sslMode();
    mode = mode.equals("prefer") ? (isEncrypted ? "trust" : "disable") : mode;
    Map<String, String> inMysql =
        Map.of(
            "disable", "disabled",
            "trust", "required",
            "verify-ca", "verify_ca",
            "verify-full", "verify_identity");
    properties.put("database.ssl.mode", isMariaDb ? mode : requireNonNull(inMysql.get(mode)));
    properties.put("driver.allowPublicKeyRetrieval", "true");
    if (!isMariaDb) {
      properties.putIfAbsent("database.connectionTimeZone", "UTC");
    }
    String pem = address.settings().get("sslrootcert");
    if (pem != null) {
      properties.put("driver.serverSslCert", pem);
      properties.put("database.ssl.truststore", trustStore(Path.of(pem)).toString());
      properties.put("database.ssl.truststore.password", TRUST_STORE_PASSWORD);
    }
  }

  /** Debezium reads authorities only from a key store. The engine removes the file. */
  private static Path trustStore(Path pem) {
    try (InputStream in = Files.newInputStream(pem)) {
      KeyStore store = KeyStore.getInstance("JKS");
      store.load(null, null);
      for (var authority : CertificateFactory.getInstance("X.509").generateCertificates(in)) {
        store.setCertificateEntry(String.valueOf(store.size()), authority);
      }
      Path file = Files.createTempFile("cdcsink-authorities", ".jks");
      try (OutputStream out = Files.newOutputStream(file)) {
        store.store(out, TRUST_STORE_PASSWORD.toCharArray());
      }
      return file;
    } catch (IOException | GeneralSecurityException e) {
      throw new SetupException("Cannot make a key store of the authorities in " + pem + ".", e);
    }
  }
}
