package io.cdcsink.pipeline;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Row;
import io.cdcsink.source.FileSource;
import io.cdcsink.testkit.MemorySink;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Maxwell's and Canal's streams, written here from their docs, through whole pipelines. */
class BinlogStreamsTest {
  private static final String MAXWELL =
      """
      {"database":"zoo","table":"pets","type":"insert","ts":1700000000,"xid":1,"xoffset":0,"data":{"id":1,"kg":2.5}}
      {"database":"zoo","table":"pets","type":"insert","ts":1700000000,"xid":1,"commit":true,"data":{"id":2,"kg":4}}
      {"database":"zoo","table":"pets","type":"update","ts":1700000001,"xid":2,"commit":true,"data":{"id":1,"kg":2.6},"old":{"kg":2.5}}
      {"database":"zoo","table":"pets","type":"update","ts":1700000001,"xid":3,"commit":true,"data":{"id":1,"kg":2.75},"old":{"kg":2.6}}
      {"database":"zoo","table":"pets","type":"update","ts":1700000002,"xid":4,"commit":true,"data":{"id":3,"kg":4},"old":{"id":2}}
      {"database":"zoo","table":"pets","type":"delete","ts":1700000003,"xid":5,"commit":true,"data":{"id":3,"kg":4}}
      """;
  private static final String CANAL =
      """
      {%1$s,"type":"INSERT","es":1700000000000,"data":[{"id":"1","kg":"2.5"},{"id":"2","kg":"4"}],"old":null}
      {"database":"zoo","table":"keepers","type":"CREATE","isDdl":true,"es":1700000000000,"data":null}
      {%1$s,"type":"UPDATE","es":1700000001000,"data":[{"id":"1","kg":"2.6"}],"old":[{"kg":"2.5"}]}
      {%1$s,"type":"UPDATE","es":1700000001000,"data":[{"id":"1","kg":"2.75"},{"id":"3","kg":"4"}],"old":[{"kg":"2.6"},{"id":"2"}]}
      {%1$s,"type":"DELETE","es":1700000003000,"data":[{"id":"3","kg":"4"}],"old":null}
      """
          .formatted(
              """
              "database":"zoo","table":"pets","isDdl":false,"pkNames":["id"],"mysqlType":{"id":"INTEGER","kg":"FLOAT"}""");

  @TempDir Path folder;

  static List<String> streams() {
    return List.of(MAXWELL, CANAL);
  }

  @ParameterizedTest
  @MethodSource("streams")
  void endsRightEvenWhenItStartsOver(String stream) throws IOException {
    String replay = stream.lines().limit(2).collect(joining("\n"));
    Path file = Files.writeString(folder.resolve("binlog.jsonl"), stream + replay);
    MemorySink sink = MemorySink.create();

    CdcPipeline.from(FileSource.of(file)).key("pets", "id").to(sink).run().block();

    assertThat(sink.rows("pets")).isEqualTo(Map.of("1", Row.fromJson("{\"id\":1,\"kg\":2.75}")));
  }
}
