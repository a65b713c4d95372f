package io.cdcsink.benchmark.micro;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.cdcsink.benchmark.workload.ChangeLog;
import io.cdcsink.benchmark.workload.KeyPattern;
import io.cdcsink.benchmark.workload.Workload;
import io.cdcsink.format.Decoder;
import io.cdcsink.format.Formats;
import io.cdcsink.source.SourceRecord;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;

/** Nanoseconds a record, from bytes to a change. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(DecodingBenchmark.RECORDS)
@Fork(1)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
public class DecodingBenchmark {
  static final int RECORDS = 2_000;

  @Param({"false", "true"})
  public boolean schemas;

  private final ObjectMapper json = new ObjectMapper();
  private final Decoder decoder = Formats.auto().decoder("shop.public.orders", null);
  private List<SourceRecord> records = List.of();

  @Setup
  public void makeRecords() {
    var log = new ChangeLog(Workload.of(KeyPattern.NEW, RECORDS).withSchemas(schemas));
    records = IntStream.range(0, RECORDS).mapToObj(log::record).toList();
  }

  @Benchmark
  public void change(Blackhole sink) {
    records.forEach(record -> sink.consume(decoder.decode(record)));
  }

  @Benchmark
  public void changeAndItsRowAsJson(Blackhole sink) {
    records.forEach(record -> sink.consume(decoder.decode(record).get(0).row().toJson()));
  }

  @Benchmark
  public void jacksonTree(Blackhole sink) throws IOException {
    for (SourceRecord record : records) {
      sink.consume(json.readTree(record.value()));
    }
  }
}
