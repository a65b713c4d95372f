package io.cdcsink.crashtest.bounds;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.sun.net.httpserver.HttpServer;
import io.cdcsink.CdcPipeline;
import io.cdcsink.avro.AvroFormat;
import io.cdcsink.change.Json;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.format.Formats;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.FluxSource;
import io.cdcsink.source.Page;
import io.cdcsink.source.Partition;
import io.cdcsink.source.Source;
import io.cdcsink.source.SourceRecord;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A {@link MeasuredMain} whose source has no end, and whose one sink is down for good. */
final class OutageMain {
  private static final int COLUMNS = 100;
  private static final int TABLES = 1_000;
  private static final Sink DOWN =
      Sink.of("down", batch -> Mono.error(new UnavailableException("it is down")));

  private OutageMain() {}

  /** Takes "avro" or "trickle". */
  public static void main(String[] args) throws IOException {
    MeasuredMain.serve(args[0].equals("avro") ? wideAvroRows() : trickleOverManyTables());
  }

  /** Each column is one byte on the wire, and another sink decodes the rows that wait. */
  private static CdcPipeline wideAvroRows() throws IOException {
    byte[] value = new byte[5 + COLUMNS];
    Arrays.fill(value, 4, value.length, (byte) 2);
    Flux<SourceRecord> records =
        Flux.range(0, Integer.MAX_VALUE)
            .map(id -> new SourceRecord("wide", id, ("" + id).getBytes(UTF_8), value, List.of()));
    Sink decoding =
        Sink.of(
            "decoding",
            batch -> Mono.fromRunnable(() -> batch.changes().forEach(c -> c.row().toMap())));
    return CdcPipeline.from(FluxSource.of(records))
        .format(AvroFormat.builder(startRegistry()).envelope(Formats.rows()).build())
        .to(DOWN, decoding);
  }

  private static String startRegistry() throws IOException {
    String fields =
        IntStream.range(0, COLUMNS)
            .mapToObj("{\"name\":\"a_column_with_the_number_%d\",\"type\":\"long\"}"::formatted)
            .collect(joining(","));
    String schema = "{\"type\":\"record\",\"name\":\"Wide\",\"fields\":[" + fields + "]}";
    byte[] answer = Json.of(Map.of("schema", schema)).text().getBytes(UTF_8);
    var server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          exchange.sendResponseHeaders(200, answer.length);
          exchange.getResponseBody().write(answer);
          exchange.close();
        });
    server.start();
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** One partition, as embedded Debezium has, and one record to a page. */
  private static CdcPipeline trickleOverManyTables() {
    var next = new AtomicInteger();
    Source source =
        assignments -> {
          Mono<?> assigned = assignments.assign(List.of(new Partition("log", "", null))).cache();
          return paused -> assigned.map(positions -> List.of(page(next.getAndIncrement())));
        };
    return CdcPipeline.from(source).to(DOWN);
  }

  private static Page page(int id) {
    SourceRecord record = MeasuredMain.record("t" + id % TABLES, id, "small").atOffset(id);
    return new Page("log", List.of(record), Position.at(id + 1));
  }
}
