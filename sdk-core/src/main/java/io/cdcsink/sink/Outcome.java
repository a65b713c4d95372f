package io.cdcsink.sink;

import io.cdcsink.failure.CdcException;

/** The result of writing one change to a sink. Immutable. */
public sealed interface Outcome {

  /** The change is durable in the destination. */
  record Applied() implements Outcome {}

  /** The change's effects had happened already, and were not repeated. */
  record Replayed() implements Outcome {}

  /** This guard refused the change. The engine checks whether that is a sign of something worse. */
  record Stale(Guard guard) implements Outcome {}

  /** The change failed, and the kind of the cause decides what happens next. */
  record Failed(CdcException cause) implements Outcome {}

  /** See {@link Applied}. */
  static Outcome applied() {
    return new Applied();
  }

  /** See {@link Replayed}. */
  static Outcome replayed() {
    return new Replayed();
  }

  /** See {@link Stale}. */
  static Outcome stale(Guard guard) {
    return new Stale(guard);
  }

  /** See {@link Failed}. */
  static Outcome failed(CdcException cause) {
    return new Failed(cause);
  }
}
