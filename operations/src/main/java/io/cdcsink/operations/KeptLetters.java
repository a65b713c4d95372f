package io.cdcsink.operations;

import io.cdcsink.deadletter.Backlog;
import io.cdcsink.operations.internal.Scratch;
import java.util.stream.LongStream;

/** The entries that are to stay in a queue, held on disk until it is rewritten. Thread-safe. */
final class KeptLetters implements AutoCloseable {
  private final Scratch scratch = new Scratch();
  private long count;

  KeptLetters() {
    scratch.update("CREATE TEMP TABLE kept (number INTEGER PRIMARY KEY, json)");
  }

  synchronized void add(String json) {
    scratch.update("INSERT INTO kept VALUES (?, ?)", ++count, json);
  }

  /** Leaves only these in the queue, and the letters that have come meanwhile. */
  void replace(Backlog backlog) {
    backlog.replaceBy(() -> LongStream.rangeClosed(1, count).mapToObj(this::json).iterator());
  }

  private synchronized String json(long number) {
    return scratch
        .list("SELECT json FROM kept WHERE number = ?", row -> row.getString(1), number)
        .get(0);
  }

  @Override
  public synchronized void close() {
    scratch.close();
  }
}
