package io.cdcsink.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.CdcPipeline;
import io.cdcsink.format.Format;
import io.cdcsink.format.Formats;
import io.cdcsink.format.VersionSource;
import io.cdcsink.source.FluxSource;
import io.cdcsink.source.SourceRecord;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import reactor.core.publisher.Flux;

class VerifyByOffsetTest {
  private static final Format BY_OFFSET = Formats.debezium().versionFrom(VersionSource.offset());

  @ParameterizedTest
  @MethodSource("io.cdcsink.operations.Destination#all")
  void findsAndRepairsARowWhoseGuardHoldsAHigherOffsetOfAnotherLog(
      Destination copy, @TempDir Path folder) {
    SourceRecord old = copy.order(1, 1).toRecord().atOffset(5000);
    CdcPipeline.from(FluxSource.resuming(offset -> Flux.just(old)))
        .format(BY_OFFSET)
        .to(copy.sink())
        .run()
        .block();
    var log = new RecordFile(folder.resolve("log.jsonl")).add(copy.order(1, 2));
    CdcPipeline pipeline = log.pipeline().format(BY_OFFSET).to(copy.sink());

    assertThat(Verify.of(pipeline).repair().run().copies().get("copy").different()).isOne();
    assertThat(Verify.of(pipeline).run().copies().get("copy").different()).isZero();
  }
}
