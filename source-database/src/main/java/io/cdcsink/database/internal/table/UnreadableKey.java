package io.cdcsink.database.internal.table;

/** A key's text is no value of its columns' types. */
final class UnreadableKey extends RuntimeException {
  private static final long serialVersionUID = 1;
}
