package io.cdcsink.internal.tools;

import io.cdcsink.change.Change;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.format.Format;
import io.cdcsink.internal.engine.intake.Declarations;
import io.cdcsink.internal.engine.intake.DecodeResult;
import io.cdcsink.internal.engine.intake.PartitionDecoder;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.source.Page;
import io.cdcsink.source.SourceRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Decodes a log as a run would, for tools that only look at it. Blocks. */
public final class LogDecoder {

  private final Format format;
  private final Declarations declarations;
  private final Map<String, PartitionDecoder> partitions = new HashMap<>();

  /**
   * One record, decoded.
   *
   * @param failure why it gave no changes, if it should have
   */
  public record Decoded(
      String partition,
      SourceRecord record,
      List<Change> changes,
      @Nullable CdcException failure) {}

  LogDecoder(Format format, Plan.Declared declared) {
    this.format = format;
    this.declarations = new Declarations(declared);
  }

  /** A partition's pages must come in order. */
  public void decode(Page page, Consumer<Decoded> records) {
    PartitionDecoder decoder =
        partitions.computeIfAbsent(
            page.partition(), name -> new PartitionDecoder(name, format, declarations, Map.of()));
    decoder.prepare(page.records()).block();
    for (SourceRecord record : page.records()) {
      List<DecodeResult> results = new ArrayList<>(1);
      decoder.decode(record, results);
      List<Change> changes = new ArrayList<>(1);
      CdcException failure = null;
      for (DecodeResult result : results) {
        if (result instanceof DecodeResult.Ready ready) {
          changes.add(ready.change());
        } else if (result instanceof DecodeResult.Unreadable unreadable) {
          failure = unreadable.failure();
        } else if (result instanceof DecodeResult.Misfit misfit) {
          failure = misfit.failure();
          break;
        }
      }
      if (failure instanceof SetupException) {
        throw failure;
      }
      records.accept(new Decoded(page.partition(), record, changes, failure));
    }
  }

  /** By topic, the formats that its records turned out to have. */
  public Map<String, String> formats() {
    Map<String, String> formats = new TreeMap<>();
    partitions.values().forEach(decoder -> formats.putAll(decoder.formats()));
    return formats;
  }
}
