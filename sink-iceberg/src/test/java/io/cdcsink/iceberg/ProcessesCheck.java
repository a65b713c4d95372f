package io.cdcsink.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.FluxSource;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.TestChange;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

/** Real processes with a small heap, which race, are killed and are asked to stop. */
class ProcessesCheck {
  @TempDir Path folder;
  private final List<Process> processes = new ArrayList<>();

  /** Arguments: the folder, the changes, the tables, the commit size, and whether the log ends. */
  static final class Writer {
    public static void main(String[] args) {
      int changes = Integer.parseInt(args[1]);
      int tables = Integer.parseInt(args[2]);
      Flux<SourceRecord> log =
          Flux.range(1, changes)
              .map(
                  i ->
                      TestChange.insert("t" + i % tables, i)
                          .at(i)
                          .with("text", "x".repeat(200) + i)
                          .toRecord());
      Sink sink =
          IcebergSink.builder(Path.of(args[0]))
              .commitSize(Long.parseLong(args[3]))
              .commitInterval(Duration.ofHours(1))
              .build();
      RunningPipeline running =
          CdcPipeline.from(
                  FluxSource.of(Boolean.parseBoolean(args[4]) ? log : log.concatWith(Flux.never())))
              .to(sink)
              .start();
      Runtime.getRuntime().addShutdownHook(new Thread(running::close));
      Flux.interval(Duration.ofMillis(20))
          .onBackpressureDrop()
          .filter(tick -> running.summary().sink("iceberg").applied() == changes)
          .next()
          .subscribe(tick -> System.out.println("staged"));
      running.completion().block();
    }
  }

  private Process start(int changes, int tables, long commitSize, boolean ends) throws IOException {
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                Writer.class.getName(),
                folder.toString(),
                "" + changes,
                "" + tables,
                "" + commitSize,
                "" + ends)
            .redirectError(ProcessBuilder.Redirect.appendTo(folder.resolve("log").toFile()))
            .start();
    processes.add(process);
    return process;
  }

  @AfterEach
  void endProcesses() {
    processes.forEach(Process::destroyForcibly);
  }

  @Test
  void twoOwnersAndAKillAddEachChangeOnce() throws Exception {
    var histories = new Histories(folder);
    Process killed = start(8_000, 2, 100_000, false);
    Process survivor = start(8_000, 2, 150_000, true);
    await()
        .atMost(Duration.ofMinutes(2))
        .until(() -> histories.liveFiles("t0").size() >= 2 || !survivor.isAlive());
    killed.destroyForcibly().waitFor();

    assertThat(survivor.waitFor()).as(Files.readString(folder.resolve("log"))).isZero();
    for (String table : List.of("t0", "t1")) {
      assertThat(histories.count(table)).isEqualTo(4_000);
      assertThat(histories.current(table)).hasSize(4_000);
    }
  }

  @Test
  void commitsManyTablesWhileTheJvmExits() throws Exception {
    Process process = start(3_000, 30, 1 << 30, false);
    assertThat(process.inputReader(UTF_8).readLine()).isEqualTo("staged");
    process.destroy();
    process.waitFor();

    var histories = new Histories(folder);
    assertThat(IntStream.range(0, 30).mapToObj(i -> histories.count("t" + i)))
        .as(Files.readString(folder.resolve("log")))
        .containsOnly(100L);
  }
}
