package io.cdcsink.internal.engine;

import io.cdcsink.change.Change;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.format.Format;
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
public final class Rereading {
  private final Format format;
  private final Declarations declarations;
  private final Map<String, Decoding> partitions = new HashMap<>();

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

  public Rereading(Format format, Plan.Declared declared) {
    this.format = format;
    this.declarations = new Declarations(declared);
  }

  /** A partition's pages must come in order. */
  public void decode(Page page, Consumer<Decoded> records) {
    Decoding decoding =
        partitions.computeIfAbsent(page.partition(), name -> new Decoding(format, Map.of()));
    decoding.prepare(page.records()).block();
    for (SourceRecord record : page.records()) {
      List<Change> changes = new ArrayList<>(1);
      CdcException failure = null;
      try {
        decoding.decode(record).forEach(change -> changes.addAll(declarations.apply(change)));
      } catch (RuntimeException e) {
        failure = Failures.ofFunction("the format", e);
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
    partitions.values().forEach(decoding -> formats.putAll(decoding.formats()));
    return formats;
  }
}
