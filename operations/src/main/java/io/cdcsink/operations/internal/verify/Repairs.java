package io.cdcsink.operations.internal.verify;

import io.cdcsink.operations.Verification;

/** Which wrong rows a verification puts right. */
public record Repairs(boolean rewrite, boolean removeExtra) {
  boolean covers(Verification.Kind kind) {
    return kind == Verification.Kind.EXTRA ? removeExtra : rewrite;
  }
}
