package io.cdcsink.testkit.server;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A real PostgreSQL 17 server, with logical decoding on. */
public final class PostgresServer extends Server {
  /** The superuser. */
  public static final String USER = "postgres";

  /** The password of {@link #USER}. Only a secured server asks for it. */
  public static final String PASSWORD = "test-password";

  private static final Map<String, String> DEFAULTS =
      Map.of(
          "listen_addresses", "127.0.0.1",
          "unix_socket_directories", "",
          "wal_level", "logical",
          "max_connections", "200",
          "timezone", "UTC",
          // The default leaves files outside the data folder when the server is killed.
          "dynamic_shared_memory_type", "mmap");

  private final String address;

  private PostgresServer(@Nullable ServerProcess process, String address) {
    super(process);
    this.address = address;
  }

  /** The build's server. Work in a {@link #newDatabase()}. It does not sync to disk. */
  public static PostgresServer shared() {
    return new PostgresServer(
        null,
        Containers.areWanted()
            ? container()
            : Workspace.once("postgres", () -> start(Map.of("fsync", "off")).address));
  }

  /** Like {@link #shared()}, from the PostgreSQL that is installed in the folder {@code home}. */
  public static PostgresServer shared(Path home) {
    return new PostgresServer(
        null,
        Workspace.once(
            "postgres-" + home.hashCode(),
            () -> launch(home, Map.of("fsync", "off"), null).address));
  }

  /**
   * A durable server of one's own, to kill or to configure. {@code settings} go over the defaults.
   */
  public static PostgresServer start(Map<String, String> settings) {
    return Workspace.unchecked(() -> launch(PostgresBinaries.home(), settings, null));
  }

  /**
   * Like {@link #start}, but it insists on TLS under {@link Certificate#loopback()} and on
   * passwords.
   */
  public static PostgresServer startSecured(Map<String, String> settings) {
    return Workspace.unchecked(
        () -> launch(PostgresBinaries.home(), settings, Certificate.loopback()));
  }

  private static String container() {
    return Containers.start(
        "postgres:17",
        5432,
        // The image first runs a set-up server, whose log goes through its start script too.
        "(?s).*\\[1\\] LOG: +database system is ready to accept connections.*",
        Map.of(
            "POSTGRES_HOST_AUTH_METHOD", "trust",
            "POSTGRES_INITDB_ARGS",
                "--locale=C -E UTF8 -c wal_level=logical -c max_connections=200"));
  }

  private static PostgresServer launch(
      Path home, Map<String, String> overrides, @Nullable Certificate certificate)
      throws IOException {
    Path folder = Workspace.newFolder("postgres");
    Path data = folder.resolve("data");
    Files.writeString(folder.resolve("password"), PASSWORD);
    ServerProcess.run(
        folder,
        ServerProcess.unprivileged(
            folder,
            home.resolve("bin/initdb").toString(),
            "--pgdata=" + data,
            "--username=" + USER,
            "--pwfile=password",
            "--auth=trust",
            "--encoding=UTF8",
            "--locale=C",
            "--no-sync"));
    int port = Server.freePort();
    Map<String, String> settings = new TreeMap<>(DEFAULTS);
    settings.put("port", String.valueOf(port));
    if (certificate != null) {
      secure(data, certificate);
      settings.put("ssl", "on");
    }
    settings.putAll(overrides);
    Files.write(
        data.resolve("postgresql.conf"),
        settings.entrySet().stream()
            .map(s -> "%s = '%s'".formatted(s.getKey(), s.getValue().replace("'", "''")))
            .toList(),
        StandardOpenOption.APPEND);
    String address = "127.0.0.1:" + port;
    var process =
        new ServerProcess(
            folder,
            ServerProcess.unprivileged(
                folder, home.resolve("bin/postgres").toString(), "-D", data.toString()),
            // On macOS the server refuses to start without a valid locale. PostGIS needs PROJ_DATA.
            Map.of("LC_ALL", "C", "PROJ_DATA", home.resolve("share/proj").toString()),
            () -> !new PostgresDatabase(address, "postgres").query("SELECT 1").isEmpty());
    process.start();
    return new PostgresServer(process, address);
  }

  private static void secure(Path data, Certificate certificate) throws IOException {
    Files.copy(certificate.pem(), data.resolve("server.crt"));
    Files.setPosixFilePermissions(
        Files.copy(certificate.keyPem(), data.resolve("server.key")),
        PosixFilePermissions.fromString("rw-------"));
    Files.writeString(data.resolve("pg_hba.conf"), "hostssl all all 127.0.0.1/32 scram-sha-256\n");
  }

  /** The server's "host:port". */
  public String address() {
    return address;
  }

  /** Creates an empty database with a name of its own. */
  public PostgresDatabase newDatabase() {
    String name = "test_" + UUID.randomUUID().toString().substring(0, 8);
    database("postgres").execute("CREATE DATABASE " + name + " TEMPLATE template0");
    return database(name);
  }

  /** A database that exists already. */
  public PostgresDatabase database(String name) {
    return new PostgresDatabase(address, name);
  }
}
