package io.cdcsink.benchmark.workload;

import java.util.Locale;

/** How a workload spreads its changes over keys. */
public enum KeyPattern {
  /** Each change inserts another key. */
  NEW(1),
  /** Each key is inserted and then updated twice, in random order, so few changes compact. */
  UPDATES(3),
  /** Keys follow Zipf's law, and some changes are deletes. */
  HOT(10);

  final int changesPerKey;

  KeyPattern(int changesPerKey) {
    this.changesPerKey = changesPerKey;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
