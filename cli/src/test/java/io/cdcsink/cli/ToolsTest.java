package io.cdcsink.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.change.Row;
import io.cdcsink.testkit.TestChange;
import io.cdcsink.testkit.server.RedisServer;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands for whoever is on call, from their flags to a real Redis. */
class ToolsTest {
  private static final String HOSTILE = "<script>\033[2J${title}";

  @TempDir private Path folder;
  private final RedisServer redis = RedisServer.shared();
  private final String table = "t" + System.nanoTime();
  private String yaml;
  private String records;

  private record Result(int status, String out, String err) {
    Row json() {
      return Row.fromJson(out);
    }
  }

  private static Result cdcsink(String... arguments) {
    var out = new StringWriter();
    var err = new StringWriter();
    int status =
        Main.commandLine()
            .setOut(new PrintWriter(out))
            .setErr(new PrintWriter(err))
            .execute(arguments);
    return new Result(status, out.toString(), err.toString());
  }

  private TestChange order(Object id, long version) {
    return TestChange.update(table, id)
        .at(version)
        .with("total", version)
        .with("email", "a@example.com");
  }

  @BeforeEach
  void runAPipeline() throws IOException {
    Stream<TestChange> changes =
        Stream.of(
            order(1, 141),
            order(1, 133),
            order(2, 142),
            order(3, 143).with("total", "many"),
            order(HOSTILE, 145),
            order(HOSTILE, 144));
    records =
        Files.write(
                folder.resolve("records.jsonl"),
                changes.map(change -> new String(change.toRecord().value(), UTF_8)).toList())
            .toString();
    writePipeline("{compute: {double: row.total * 2}}");
    assertThat(cdcsink("run", yaml).status).isZero();
  }

  private void writePipeline(String shaping) throws IOException {
    String text =
        """
        source: {file: records.jsonl}
        tables: {%1$s: {key: id}}
        sinks:
          - redis: {url: "%2$s"}
            tables: {%1$s: %3$s}
        deadLetters: {file: dead.jsonl}
        checkpoints: {file: checkpoints.json}
        """;
    yaml =
        Files.writeString(folder.resolve("p.yaml"), text.formatted(table, redis.url(), shaping))
            .toString();
  }

  @Test
  void anAddedSinkIsAcceptedByTheCommandThatItsStopGives() throws IOException {
    String added = "  - {name: more, redis: {url: '%s', target: '%s-more'}}\ndeadLetters";
    Path file = Path.of(yaml);
    Files.writeString(
        file, Files.readString(file).replace("deadLetters", added.formatted(redis.url(), table)));

    String advice = "cdcsink checkpoints accept " + yaml + " --sink more --yes";
    assertThat(cdcsink("run", yaml).err.lines().map(String::strip)).contains(advice);
    assertThat(cdcsink("checkpoints", "accept", yaml).out).contains("it was added", "Add --yes");
    assertThat(cdcsink("checkpoints", "accept", yaml, "--sink", "redis", "--yes").status).isZero();
    assertThat(cdcsink("run", yaml).status).isOne();

    assertThat(cdcsink("checkpoints", "accept", yaml, "--sink", "more", "--yes", "--json").out)
        .contains("\"sink\":\"more\"");
    assertThat(cdcsink("run", yaml)).matches(r -> r.status == 0 && r.out.contains("Read 0"));
  }

  @Test
  void verifyExitsWithOneUntilTheCopyIsRight() {
    assertThat(cdcsink("verify", yaml).out).contains("No wrong row");
    redis.command("DEL", table + ":1");
    redis.command("SET", table + ":9", "{}");

    Result found = cdcsink("verify", yaml);
    assertThat(found.status).isOne();
    assertThat(found.out).containsPattern("redis +missing .* 1").contains(table + ":9", "--repair");
    assertThat(cdcsink("verify", yaml, "--json").out)
        .contains("\"status\":\"different\"", "\"missing\":1", "\"extra\":1");
    assertThat(cdcsink("verify", yaml, "--repair").status).isOne();
    assertThat(cdcsink("verify", yaml, "--remove-extra").status).isZero();
    assertThat(cdcsink("verify", yaml, "--sink", "cache"))
        .matches(r -> r.status == 2 && r.err.contains("[redis]"));
  }

  @Test
  void deadLettersAreListedWithoutRowsShownWholeAndRedriven() throws IOException {
    Result list = cdcsink("dead-letters", "list", yaml);
    assertThat(list.out).startsWith("1  ").doesNotContain("many");
    String id = list.out.strip().replaceFirst("(?s).* ", "");
    assertThat(cdcsink("dead-letters", "show", yaml, id).out)
        .contains("many", "records.jsonl at 4");
    assertThat((List<?>) cdcsink("dead-letters", "show", yaml, "--json").json().get("letters"))
        .hasSize(1);
    assertThat(
            (List<?>)
                cdcsink("dead-letters", "show", yaml, "--json", "--sink", "other")
                    .json()
                    .get("letters"))
        .isEmpty();
    assertThat(cdcsink("dead-letters", "redrive", yaml).status).isOne();

    writePipeline("{}");

    assertThat(cdcsink("dead-letters", "redrive", yaml, "--json").json().get("resolved"))
        .isEqualTo(1L);
    assertThat(redis.rows(table)).containsKey("3");
    assertThat(cdcsink("dead-letters", "list", yaml).out).contains("no dead letters");
  }

  @Test
  void aResetOnlyShowsWhatItWouldDoUntilItIsConfirmed() {
    assertThat(cdcsink("checkpoints", "reset", yaml, "--to", "beginning").out)
        .contains("reads 6 again", "--yes");
    assertThat(cdcsink("checkpoints", "show", yaml).out)
        .containsPattern("records.jsonl +7 +1 +7 +0");

    assertThat(cdcsink("checkpoints", "reset", yaml, "--to", "beginning", "--yes").status).isZero();

    assertThat(cdcsink("checkpoints", "show", yaml, "--json").out).contains("\"lag\":6");
    assertThat(cdcsink("checkpoints", "reset", yaml, "--to", "end").out).contains("SKIPS 6");
    assertThat(cdcsink("checkpoints", "reset", yaml, "--to", "yesterday").status).isEqualTo(2);
  }

  @Test
  void guardsSayWhyAChangeIsSkipped() {
    assertThat(cdcsink("guards", "show", yaml, table, "1").out)
        .contains("has the row", "141", "is skipped");
    assertThat(cdcsink("guards", "clear", yaml, table).out).contains("--yes");
    assertThat(cdcsink("guards", "show", yaml, table, "1", "--json").out)
        .contains("\"deleted\":false");

    cdcsink("guards", "clear", yaml, table, "--yes");

    assertThat(cdcsink("guards", "show", yaml, table, "1").out).contains("has the row", "no guard");
  }

  @Test
  void inspectNeedsNoPipelineFileAndKeepsTheStreamsTextAsText() throws IOException {
    Path html = folder.resolve("report.html");

    Result result =
        cdcsink(
            "inspect",
            records,
            "--key",
            table + "=id",
            "--match",
            "big=after.total > 142",
            "--redact",
            table + ".email",
            "--html",
            html.toString());

    assertThat(result.out)
        .contains("Format: debezium", "2 rolled back", "match big: 2")
        .doesNotContain("\033", "a@example.com");
    assertThat(Files.readString(html))
        .contains("&lt;script&gt;", "${title}")
        .doesNotContain("<script", "a@example.com", "http:");
    assertThat(cdcsink("inspect", records).out).contains("no key", "--key");
  }

  @Test
  void inspectSaysWhatItCouldNotReadOrLeftOut() throws IOException {
    Path html = folder.resolve("report.html");
    Path junk = Files.writeString(folder.resolve("junk.jsonl"), "{\"a\": 1}\n");
    cdcsink("inspect", junk.toString(), "--html", html.toString());
    assertThat(Files.readString(html))
        .contains("nothing can be said", "could not be read: 1 of 1", "<b>unknown</b>")
        .doesNotContain("no wrong row");

    cdcsink("inspect", records, "--from", "2001-01-01T00:00:00Z", "--html", html.toString());
    assertThat(Files.readString(html)).contains("with no key", "only the changes from 2001");

    Files.writeString(junk, Files.readString(Path.of(records)) + "\n{\"a\": 1}\n");
    assertThat(cdcsink("inspect", junk.toString(), "--key", table + "=id", "--rows", table).err)
        .contains("could not be read");
  }

  @Test
  void inspectAnswersQuestions() {
    assertThat(cdcsink("inspect", yaml, "--history", table + ":1").out)
        .contains("line 2: update of " + table + " 1, STALE");
    assertThat(cdcsink("inspect", yaml, "--rows", table).out.lines().map(Row::fromJson)).hasSize(4);
    assertThat(
            (List<?>)
                cdcsink("inspect", yaml, "--orphans", table + ".total=" + table, "--json")
                    .json()
                    .get("changes"))
        .hasSize(4);
    assertThat(cdcsink("inspect", yaml, "--rows", "nothing", "--json").json().get("status"))
        .isEqualTo("invalid");
    assertThat(cdcsink("inspect", yaml, "--match", "bad=after.").status).isEqualTo(2);
    assertThat(cdcsink("inspect", yaml, "--redact", "typo.email", "--rows", table).out).isEmpty();
    assertThat(cdcsink("inspect", yaml, "--redact", table + ".emial", "--rows", table).err)
        .contains("emial", "The nearest name is \"email\"");
    assertThat(cdcsink("inspect").err).contains("--bootstrap-servers");
  }

  @Test
  void deadLettersAreShownRedactedUnlessAskedAndDiscardedOnlyByName() throws IOException {
    writePipeline("{drop: email}");
    assertThat(cdcsink("dead-letters", "show", yaml).out)
        .contains("many")
        .doesNotContain("a@example.com");
    assertThat(cdcsink("dead-letters", "show", yaml, "--unredacted").out).contains("a@example.com");
    assertThat(cdcsink("inspect", yaml, "--rows", table).out).doesNotContain("a@example.com");

    assertThat(cdcsink("dead-letters", "discard", yaml, "--table", table).status).isEqualTo(2);
    assertThat(cdcsink("dead-letters", "discard", yaml, "--table", table, "--key", "4").status)
        .isOne();
    assertThat(cdcsink("dead-letters", "discard", yaml, "--key", table + ":3", "--json").json())
        .isEqualTo(Row.fromJson("{\"status\":\"done\",\"discarded\":1}"));
    assertThat(folder.resolve("dead.jsonl")).isEmptyFile();
  }

  @Test
  void severalNamesWithNoBracketsAreRefused() throws IOException {
    writePipeline("{drop: email; total}");

    assertThat(cdcsink("run", yaml))
        .matches(result -> result.status == 2 && result.err.contains("drop: [email, total]"));
  }

  @Test
  void aReportReplacesOnlyAReportAndIsPrivate() throws IOException {
    String before = Files.readString(Path.of(records));
    Path report = folder.resolve("report.html");

    assertThat(cdcsink("inspect", records, "--html", records).status).isEqualTo(2);
    assertThat(cdcsink("inspect", yaml, "--html", records).status).isEqualTo(2);
    assertThat(Path.of(records)).hasContent(before);
    for (int time = 0; time < 2; time++) {
      assertThat(cdcsink("inspect", yaml, "--html", report.toString()).status).isZero();
    }
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(report)))
        .isEqualTo("rw-------");
  }
}
