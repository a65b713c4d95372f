package io.cdcsink.internal.names;

import io.cdcsink.change.Change;
import io.cdcsink.change.Row;

/** A mapping whose redactions also cover the columns that a look-up adds after it. */
public interface Redacting {

  /** A look-up's answer for a mapped change, with tokens in the redacted columns. */
  Row redactAnswer(Change change, Row answer);
}
