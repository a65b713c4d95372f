package io.cdcsink.internal.engine.intake;

import io.cdcsink.change.Change;
import io.cdcsink.failure.CdcException;
import io.cdcsink.internal.engine.delivery.RowId;
import io.cdcsink.source.SourceRecord;
import java.util.Map;

/** One result of decoding a record. A record gives one or more. */
public sealed interface DecodeResult {
  SourceRecord record();

  /**
   * A change that is ready to be shaped.
   *
   * @param undeclared as the format gave the change, before the user's keys, types and epochs
   * @param bytes about how much heap the change takes
   */
  record Ready(SourceRecord record, Change undeclared, Change change, RowId id, int bytes)
      implements DecodeResult {}

  /** The record holds no row change, as a heartbeat does not. */
  record Skipped(SourceRecord record) implements DecodeResult {}

  /** The format cannot read the record. {@code formatState} is as of this record. */
  record Unreadable(SourceRecord record, CdcException failure, Map<String, String> formatState)
      implements DecodeResult {}

  /** The change does not fit the user's declarations. */
  record Misfit(SourceRecord record, Change change, CdcException failure) implements DecodeResult {}
}
