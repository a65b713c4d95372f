package io.cdcsink.benchmark.micro;

import io.cdcsink.CdcPipeline;
import io.cdcsink.benchmark.workload.ChangeLog;
import io.cdcsink.benchmark.workload.KeyPattern;
import io.cdcsink.benchmark.workload.Workload;
import io.cdcsink.change.Change;
import io.cdcsink.format.Formats;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.FluxSource;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.status.RunSummary;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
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
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Nanoseconds a change through a pipeline whose source, format and sink cost next to nothing. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(EngineBenchmark.CHANGES)
@Fork(1)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
public class EngineBenchmark {
  static final int CHANGES = 100_000;

  @Param public KeyPattern keys = KeyPattern.NEW;

  private List<SourceRecord> records = List.of();
  private List<List<Change>> decoded = List.of();

  @Setup
  public void decodeBeforehand() {
    var log = new ChangeLog(Workload.of(keys, CHANGES));
    records = IntStream.range(0, CHANGES).mapToObj(log::record).toList();
    decoded =
        records.stream().map(Formats.auto().decoder("shop.public.orders", null)::decode).toList();
  }

  @Benchmark
  public @Nullable RunSummary pipeline() {
    return CdcPipeline.from(FluxSource.of(Flux.fromIterable(records)))
        .format((topic, state) -> record -> decoded.get((int) record.offset()))
        .dedupe()
        .to(Sink.of("none", batch -> Mono.empty()))
        .run()
        .block();
  }
}
