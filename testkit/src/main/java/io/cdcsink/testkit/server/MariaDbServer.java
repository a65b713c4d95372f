package io.cdcsink.testkit.server;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * The system's MariaDB, or a MySQL, on loopback and with a binary log. It does not sync to disk.
 */
public final class MariaDbServer extends Server {
  /** Where it listens. */
  public static final String HOST = "127.0.0.1";

  private final int port;
  private final AtomicInteger serverIds = new AtomicInteger(1);

  private MariaDbServer(ServerProcess process, int port) {
    super(process);
    this.port = port;
  }

  /** A server of one's own, from the programs on the PATH. Its user root has no password. */
  public static MariaDbServer start() {
    return launch(
        List.of(
            find("mariadb-install-db"),
            "--auth-root-authentication-method=normal",
            "--skip-test-db",
            "--innodb-log-file-size=16M"),
        List.of(find("mariadbd"), "--innodb-log-file-size=16M", "--debug-no-sync"));
  }

  /** Like {@link #start}, from the MySQL that is installed in the folder {@code home}. */
  public static MariaDbServer startMysql(Path home) {
    String program = home.resolve("bin/mysqld").toString();
    return launch(
        List.of(program, "--initialize-insecure"),
        List.of(program, "--mysqlx=OFF", "--sync-binlog=0"));
  }

  private static MariaDbServer launch(List<String> install, List<String> run) {
    Path folder = Workspace.newFolder("mariadb");
    int port = Server.freePort();
    ServerProcess.run(folder, command(folder, install));
    List<String> command = command(folder, run);
    command.addAll(
        List.of(
            "--bind-address=" + HOST,
            "--port=" + port,
            "--socket=socket",
            "--server-id=1",
            "--log-bin=binlog",
            "--binlog-format=ROW",
            "--character-set-server=utf8mb4",
            "--default-time-zone=+00:00",
            "--innodb-flush-log-at-trx-commit=2"));
    var process =
        new ServerProcess(
            folder,
            command,
            Map.of(),
            () -> {
              try (Connection connection = DriverManager.getConnection(jdbcUrl(port))) {
                return !connection.isClosed();
              }
            });
    process.start();
    return new MariaDbServer(process, port);
  }

  private static List<String> command(Path folder, List<String> program) {
    List<String> command = new ArrayList<>(program);
    command.addAll(
        1,
        List.of(
            "--no-defaults",
            "--datadir=" + folder.resolve("data"),
            "--user=" + System.getProperty("user.name")));
    return command;
  }

  private static String find(String program) {
    String path = System.getenv("PATH") + File.pathSeparator + "/usr/sbin";
    return Stream.of(path.split(File.pathSeparator, -1))
        .map(directory -> Path.of(directory, program))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalStateException(
                    program + " is not on the PATH. Install MariaDB's server"))
        .toString();
  }

  /** Its port. */
  public int port() {
    return port;
  }

  /** For root, through MariaDB's driver, which has to be on the class path. */
  public String jdbcUrl() {
    return jdbcUrl(port);
  }

  private static String jdbcUrl(int port) {
    return "jdbc:mariadb://%s:%d/?user=root".formatted(HOST, port);
  }

  /** The server drops a reader of its log when another comes with the same id. */
  public int newReplicaId() {
    return serverIds.incrementAndGet();
  }
}
