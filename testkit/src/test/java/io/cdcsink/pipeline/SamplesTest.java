package io.cdcsink.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.CdcPipeline;
import io.cdcsink.source.FileSource;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.MemorySource;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Other projects' test files, which are not kept here. captures/README.md says how to run this. */
@EnabledIfSystemProperty(named = "samples", matches = ".+")
class SamplesTest {
  private final MemorySink sink = MemorySink.create();

  private static Path sample(String name) {
    return Path.of(System.getProperty("samples"), name);
  }

  @ParameterizedTest
  @CsvSource({"flink-maxwell-data.txt,product", "flink-canal-data.txt,products2"})
  void aBinlogLeavesEightProducts(String file, String table) {
    CdcPipeline.from(FileSource.of(sample(file))).key(table, "id").dedupe().to(sink).run().block();

    assertThat(sink.rows(table))
        .containsOnlyKeys("101", "104", "105", "106", "107", "108", "109", "110");
    assertThat(sink.rows(table).get("101").get("weight")).isEqualTo(new BigDecimal("5.17"));
  }

  @Test
  void mongoUpdatesLeaveOneDocument() throws IOException {
    List<String> lines =
        Files.readAllLines(sample("paimon-debezium-mongo-update.txt")).stream()
            .filter(line -> line.startsWith("{"))
            .toList();
    List<SourceRecord> records =
        IntStream.range(0, lines.size() / 2)
            .mapToObj(i -> SourceRecord.of("mongo", lines.get(2 * i), lines.get(2 * i + 1)))
            .toList();

    CdcPipeline.from(MemorySource.of(records)).dedupe().to(sink).run().block();

    assertThat(sink.rows("sync_test_table").values())
        .map(row -> row.get("_id") + " " + row.get("tags"))
        .containsExactly("67ab25755c0d5ac87eb8c632 [succeed]");
  }
}
