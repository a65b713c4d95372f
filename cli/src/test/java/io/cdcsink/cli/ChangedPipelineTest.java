package io.cdcsink.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.operations.Checkpoints;
import io.cdcsink.pipelinefile.PipelineFile;
import io.cdcsink.testkit.TestChange;
import io.cdcsink.testkit.server.RedisServer;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A pipeline file that is edited between runs. */
class ChangedPipelineTest {
  private static final String FIRST =
      """
      source: {file: records.jsonl}
      checkpoints: {file: checkpoints.json}
      redactSecret: a-secret-of-some-length
      filter: table in ["orders", "users"]
      tables: {orders: {key: id}, users: {key: id}}
      sinks:
        - name: cache
          redis: {url: "$URL", target: "$PREFIX-{table}"}
          tables:
            orders:
              keepRows: row.total > 1 && has(row.note)
              filter: table != "orders" || op != "x"
              compute: {a: row.total + 1, b: row.total + 2, c: row.a}
              redact: [email]
              drop: [spare, other]
      """;

  @TempDir private Path folder;
  private final RedisServer redis = RedisServer.shared();
  private final String prefix = "p" + System.nanoTime();
  private Path file;
  private String output;

  private static TestChange order(int id, int version) {
    return TestChange.update("orders", id)
        .at(version)
        .with("total", id)
        .with("email", "a@example.com")
        .with("note", "private")
        .with("spare", 0)
        .with("other", 0);
  }

  @BeforeEach
  void fillTheCopy() throws IOException {
    Files.write(
        folder.resolve("records.jsonl"),
        Stream.of(
                order(1, 1),
                order(2, 2),
                order(3, 3),
                TestChange.update("users", 1).at(4).with("name", "Ada"),
                order(3, 5).with("email", TestChange.UNCHANGED))
            .map(change -> new String(change.toRecord().value(), UTF_8))
            .toList());
    edit("", "");
    assertThat(cdcsink("run " + file)).as(output).isZero();
  }

  private void edit(String from, String to) throws IOException {
    assertThat(FIRST).contains(from);
    String text = FIRST.replace(from, to).replace("$URL", redis.url()).replace("$PREFIX", prefix);
    file = Files.writeString(folder.resolve("p.yaml"), text);
  }

  private int cdcsink(String arguments) {
    var text = new StringWriter();
    var both = new PrintWriter(text);
    int status = Main.commandLine().setOut(both).setErr(both).execute(arguments.split(" "));
    output = text.toString();
    return status;
  }

  /** Runs into the stop, pastes one of its commands, and runs again. */
  private void follow(String verb) {
    assertThat(cdcsink("run " + file)).as(output).isOne();
    String start = "  cdcsink checkpoints " + verb;
    String command =
        output.lines().filter(line -> line.startsWith(start)).findFirst().orElseThrow();
    assertThat(cdcsink(command.replace("  cdcsink ", ""))).as(output).isZero();
    assertThat(cdcsink("run " + file)).as(output).isZero();
  }

  private String problemAfter(List<String> edit) throws IOException {
    edit(edit.get(0), edit.get(1));
    return Checkpoints.of(PipelineFile.load(file, Map.of())).show().get(0).problem();
  }

  @Test
  void onlyAnEditThatCanAffectRowsIsAProblem() throws IOException {
    var softly = new SoftAssertions();
    for (List<String> edit :
        List.of(
            List.of("total > 1", "total > 2", "keepRows changed"),
            List.of("total > 1", "total > 0", "keepRows changed"),
            List.of("op != \"x\"", "op != \"d\"", "filter changed"),
            List.of("total + 2", "total + 3", "compute changed"),
            List.of(
                "a: row.total + 1, b: row.total + 2, c: row.a",
                "c: row.a, a: row.total + 1, b: row.total + 2",
                "order"),
            List.of("[email]", "[email, note]", "redact changed"),
            List.of("some-length", "other-length", "secret changed"),
            List.of(
                "drop: [spare, other]", "select: [total]", "drop was removed and select was added"),
            List.of(
                "redact: [email]",
                "redact: [email]\n        rename: {note: memo}",
                "rename was added"),
            List.of("orders: {key: id}", "orders: {key: total}", "key changed"),
            List.of(
                "orders: {key: id}", "orders: {key: id, types: {total: date}}", "types was added"),
            List.of("-{table}", "-v2-{table}", "target changed"),
            List.of("target:", "as: hash, target:", "as changed"),
            List.of("    tables:\n", "    tables:\n      users: {}\n", "users was added"))) {
      softly.assertThat(problemAfter(edit)).as("%s", edit).contains("cache", edit.get(2));
    }
    for (List<String> edit :
        List.of(
            List.of("sinks:", "delivery: {lanes: 2} # fewer\ntruncates: ignore\nsinks:"),
            List.of("$URL", "redis://:other-password@localhost:1"),
            List.of("row.total > 1 && has(row.note)", "(row['total']>1)&&has( row.note )"),
            List.of("a: row.total + 1, b: row.total + 2", "b: row.total + 2, a: row.total + 1"),
            List.of("[spare, other]", "[other, \"spare?\"]"),
            List.of("      orders:", "      public.orders:"),
            List.of("target:", "as: json, ttl: 1h, target:"),
            List.of("-{table}", "-orders:{id}"),
            List.of("\"users\"]", "\"users\", \"later\"]"),
            List.of("    tables:\n", "    tables:\n      later: {drop: [x]}\n"),
            List.of("users: {key: id}", "users: {key: id, drop: [name]}"),
            List.of("      orders:", "      later:"))) {
      softly.assertThat(problemAfter(edit)).as("%s", edit).isNull();
    }
    softly.assertAll();
    assertThat(folder.resolve("checkpoints.json")).content().doesNotContain("some-length");
  }

  @Test
  void theRefillThatAStopGivesRewritesEveryColumn() throws IOException {
    edit("total > 1", "total > 0");
    follow("reset");
    assertThat(redis.rows(prefix + "-orders")).containsOnlyKeys("1", "2", "3");

    edit("redact: [email]", "redact: [note]");
    follow("reset");
    assertThat(redis.rows(prefix + "-orders")).containsOnlyKeys("2", "3");
    assertThat(redis.rows(prefix + "-orders").get("3").toMap())
        .containsEntry("email", "a@example.com")
        .doesNotContainValue("private");

    edit("target:", "as: hash, target:");
    assertThat(cdcsink("run " + file)).isOne();
    assertThat(output).contains("delete the copy's keys");
    redis.command("DEL", prefix + "-orders:2", prefix + "-orders:3");
    follow("reset");
    assertThat(cdcsink("verify " + file)).as(output).isZero();
  }

  @Test
  void aCheckpointWithNoDigestsGainsThemThoughNothingIsRead() throws IOException {
    Path stored = folder.resolve("checkpoints.json");
    Files.writeString(stored, Files.readString(stored).replace("\"digests\"", "\"unknown\""));
    assertThat(problemAfter(List.of("total > 1", "total > 2"))).isNull();

    assertThat(cdcsink("run " + file)).as(output).isZero();

    assertThat(output).contains("Read 0");
    assertThat(problemAfter(List.of("", ""))).contains("keepRows changed");
  }

  @Test
  void anAcceptedEditLeavesTheCopyAndTheNextEditIsNoticed() throws IOException {
    edit("    tables:\n", "    tables:\n      users: {}\n");
    follow("accept");
    assertThat(redis.rows(prefix + "-users")).isEmpty();

    edit("    tables:\n", "    tables:\n      users: {drop: [name]}\n");
    assertThat(cdcsink("run " + file)).isOne();
    assertThat(output).contains("In sink cache, drop was added for table", "users");

    assertThat(cdcsink("checkpoints reset " + file + " --to end --yes")).isZero();
    assertThat(cdcsink("run " + file)).as(output).isZero();
    assertThat(problemAfter(List.of("total > 1", "total > 2"))).contains("keepRows changed");
  }
}
