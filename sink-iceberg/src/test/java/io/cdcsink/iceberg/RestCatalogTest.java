package io.cdcsink.iceberg;

import static io.cdcsink.testkit.TestChange.insert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.CdcPipeline;
import io.cdcsink.check.Finding;
import io.cdcsink.failure.SetupException;
import io.cdcsink.pipelinefile.PipelineFile;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import io.cdcsink.testkit.internal.Capture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RestCatalogTest {
  @TempDir Path folder;
  private RestServer server;
  private Histories histories;

  @BeforeEach
  void start() throws IOException {
    server = new RestServer(folder);
    histories = new Histories(folder);
  }

  @AfterEach
  void stop() {
    server.close();
  }

  private void deliver(String token, TestChange... changes) {
    CdcPipeline.from(MemorySource.of(changes))
        .to(IcebergSink.builder(server.url()).property("token", token).build())
        .run()
        .block();
  }

  @Test
  void aCommitOfUnknownOutcomeAddsEachChangeOnceAndLeavesNoFile() throws IOException {
    server.appendsToRefuse.set(2);
    server.answersToLose.set(1);
    deliver("right", insert("t", 1), insert("t", 2));

    assertThat(server.answersToLose).hasValue(0);
    assertThat(histories.count("t")).isEqualTo(2);
    try (Stream<Path> files = Files.list(histories.folderOf("t").resolve("data"))) {
      assertThat(files).hasSize(1);
    }
  }

  @Test
  void leavesOutWhatAnotherOwnerCommitsAtTheLastMoment() {
    server.beforeAppend.set(() -> histories.deliver(insert("t", 2), insert("t", 3)));
    deliver("right", insert("t", 1), insert("t", 2));

    assertThat(histories.count("t")).isEqualTo(3);
    assertThat(histories.current("t")).hasSize(3);
  }

  @Test
  void aCheckFindsAWrongTokenAndMakesNoFolder() {
    assertThat(check(IcebergSink.builder(server.url()).property("token", "s3cret")))
        .singleElement()
        .matches(Finding::isProblem)
        .asString()
        .contains("refuses access")
        .doesNotContain("s3cret");
    assertThat(check(IcebergSink.builder(server.url()).property("token", "right")))
        .isNotEmpty()
        .noneMatch(Finding::isProblem);
    assertThat(check(IcebergSink.builder(folder.resolve("new"))))
        .isNotEmpty()
        .noneMatch(Finding::isProblem);
    assertThat(folder.resolve("new")).doesNotExist();
  }

  private static List<Finding> check(IcebergSink.Builder sink) {
    return Finding.orRefusal(sink.build().check(MemorySource.of(insert("t", 1)), List.of()))
        .toStream()
        .toList();
  }

  @Test
  void stopsAtAWrongTokenWithoutShowingIt() {
    assertThatThrownBy(() -> deliver("s3cret", insert("t", 1)))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("refuses access")
        .hasMessageNotContaining("s3cret");
  }

  @Test
  void aPipelineFileNamesACatalogOrAFolder() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("p.yaml"),
            """
            name: shop
            source: {file: "%s"}
            sinks:
              - iceberg: {url: "%s", properties: {token: right}, target: "{schema}_{table}"}
                name: rest
              - iceberg: {path: local, commitInterval: 5m, commitSize: 1MB}
                tables: {orders: {target: sales}}
            """
                .formatted(Capture.named("pg-shop").file(), server.url()));
    PipelineFile.load(file).run().block();

    assertThat(histories.count("public_orders"))
        .isPositive()
        .isEqualTo(new Histories(folder.resolve("local")).count("sales"));
  }
}
