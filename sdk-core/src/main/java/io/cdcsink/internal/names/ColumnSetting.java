package io.cdcsink.internal.names;

import java.util.Locale;

/** The kinds of setting in which a pipeline names columns. */
public enum ColumnSetting {
  REDACT,
  DROP,
  SELECT,
  RENAME,
  CHANGED,
  KEY,
  TYPES,
  JOIN,
  COLUMNS;

  /** Whether a wrong name lets out a value that the user meant to keep in. */
  boolean hides() {
    return this == REDACT || this == DROP;
  }

  /** Whether a column that a whole row lacks is grave, even if no other column is like it. */
  boolean isStrict() {
    return hides() || this == JOIN || this == COLUMNS;
  }

  /**
   * Whether the setting decides which columns a copy has. The others do no harm if a column is
   * gone.
   */
  boolean shapes() {
    return isStrict() || this == SELECT || this == RENAME;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
