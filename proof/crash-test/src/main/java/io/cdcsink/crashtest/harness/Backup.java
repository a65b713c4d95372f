package io.cdcsink.crashtest.harness;

import static java.util.Objects.requireNonNull;

import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import io.cdcsink.testkit.server.RedisServer;
import io.cdcsink.testkit.server.Server;
import java.io.IOException;
import java.util.List;

/** A server's files, copied while it was down. */
public final class Backup {
  private final Server server;
  private final String folder;

  private Backup(Server server, String folder) throws IOException, InterruptedException {
    this.server = server;
    this.folder = folder;
    whileDown("cp -a \"$1\" \"$1.backup\"");
  }

  public static Backup of(RedisServer redis) throws IOException, InterruptedException {
    var setting = (List<?>) requireNonNull(redis.command("CONFIG", "GET", "dir"));
    return new Backup(redis, String.valueOf(setting.get(1)));
  }

  public static Backup of(PostgresServer postgres, PostgresDatabase database)
      throws IOException, InterruptedException {
    String select = "SELECT current_setting('data_directory') AS folder";
    Object folder = database.query(select).get(0).toMap().get("folder");
    return new Backup(postgres, requireNonNull(folder).toString());
  }

  /** Once only. */
  public void restore() throws IOException, InterruptedException {
    whileDown("rm -r \"$1\" && mv \"$1.backup\" \"$1\"");
  }

  private void whileDown(String script) throws IOException, InterruptedException {
    server.kill();
    if (new ProcessBuilder("sh", "-c", script, "sh", folder).inheritIO().start().waitFor() != 0) {
      throw new IOException(script + " failed for " + folder);
    }
    server.restart();
  }
}
