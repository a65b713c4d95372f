package io.cdcsink.cli.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcsink.cli.Main;
import io.cdcsink.cli.manual.Page.Block;
import io.cdcsink.testkit.server.ElasticsearchServer;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Follows the tutorial against real servers. Each line that the page shows under a command must be
 * in that command's output, in the same order.
 */
class TutorialTest {
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final String DATABASE_ADDRESS = "localhost:5432";
  private static final String SEARCH_URL = "http://localhost:9200";

  private final PostgresServer postgres = PostgresServer.shared();
  private final ElasticsearchServer search = ElasticsearchServer.shared();
  private final PostgresDatabase shop = postgres.database("shop");
  private final List<Process> processes = new ArrayList<>();
  private final List<String> exports = new ArrayList<>();
  @TempDir Path folder;

  @Test
  void eachCommandPrintsWhatThePageShows() throws Exception {
    postgres.database("postgres").execute("CREATE DATABASE shop TEMPLATE template0");

    for (Block block :
        Page.read(Page.ROOT.resolve("docs/tutorial.md")).blocks("console").toList()) {
      for (String step : block.code().split("(?m)^(?=\\$ |shop=# |\\^C)", -1)) {
        List<String> lines = step.lines().toList();
        follow(lines.get(0), lines.subList(1, lines.size()));
      }
    }

    assertThat(search.rows("books")).containsOnlyKeys("1", "2");
    assertThat(processes).noneMatch(Process::isAlive);
    assertThat(shop.query("SELECT FROM pg_replication_slots WHERE database = 'shop'")).isEmpty();
  }

  private void follow(String typed, List<String> shown) throws Exception {
    if (typed.startsWith("shop=# ")) {
      shop.execute(typed.substring("shop=# ".length()) + "\n" + String.join("\n", shown));
    } else if (typed.startsWith("$ export ")) {
      exports.add(typed.substring(2).replace("your-password", PostgresServer.PASSWORD));
    } else if (typed.startsWith("$ curl ")) {
      String path = typed.substring(typed.indexOf(SEARCH_URL) + SEARCH_URL.length());
      awaitOutput(() -> search.request("GET", path.replace("'", ""), "").body(), shown);
    } else if (typed.startsWith("$ cdcsink run ")) {
      Process run = start(typed, "run.log");
      awaitOutput(() -> read("run.log"), shown);
      assertThat(run.isAlive()).as(read("run.log")).isTrue();
    } else if (typed.equals("^C")) {
      Process run = processes.stream().filter(Process::isAlive).findFirst().orElseThrow();
      run.destroy();
      awaitSuccess(run, "run.log", shown);
    } else {
      awaitSuccess(start(typed, "command.log"), "command.log", shown);
    }
  }

  private Process start(String typed, String log) throws IOException {
    String command =
        typed
            .replace(DATABASE_ADDRESS, postgres.address())
            .replace(SEARCH_URL, search.url())
            .replace("$ cdcsink", "$ \"$JAVA\" -XX:TieredStopAtLevel=1 " + Main.class.getName())
            .replace("$ ", "exec ");
    var shell = new ProcessBuilder("sh", "-c", String.join("\n", exports) + "\n" + command);
    shell.environment().put("JAVA", System.getProperty("java.home") + "/bin/java");
    shell.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    Process process =
        shell
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve(log).toFile())
            .start();
    processes.add(process);
    return process;
  }

  private void awaitSuccess(Process process, String log, List<String> shown) throws Exception {
    assertThat(process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)).as(read(log)).isTrue();
    assertThat(process.exitValue()).as(read(log)).isZero();
    assertThat(read(log)).doesNotContain(" ERROR ", " WARN ");
    assertShows(read(log), shown);
  }

  private void awaitOutput(Callable<String> output, List<String> shown) {
    await().atMost(PATIENCE).untilAsserted(() -> assertShows(output.call(), shown));
  }

  private void assertShows(String output, List<String> shown) {
    String asOnThePage =
        output.replace(search.url(), SEARCH_URL).replace(postgres.address(), DATABASE_ADDRESS);
    if (!shown.isEmpty()) {
      assertThat(withoutWhatVaries(asOnThePage.lines().toList()))
          .containsSubsequence(withoutWhatVaries(shown));
    }
  }

  /** Times vary, and so do the number of heartbeats and the port if the usual one is taken. */
  private static List<String> withoutWhatVaries(List<String> lines) {
    return lines.stream()
        .map(line -> line.replaceAll("^Read \\d+ records in .*|127\\.0\\.0\\.1:\\d+", "_").strip())
        .toList();
  }

  private String read(String log) throws IOException {
    return Files.readString(folder.resolve(log));
  }

  @AfterEach
  void leaveTheSharedServersClean() {
    processes.forEach(process -> process.destroyForcibly().onExit().join());
    // The database's slot goes with it, once the server has seen the reader's end.
    await()
        .atMost(PATIENCE)
        .ignoreExceptions()
        .untilAsserted(
            () ->
                postgres.database("postgres").execute("DROP DATABASE IF EXISTS shop WITH (FORCE)"));
    search.request("DELETE", "/books", "");
  }
}
