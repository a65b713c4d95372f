package io.cdcsink.operations.internal.deadletters;

import io.cdcsink.deadletter.Backlog;
import io.cdcsink.operations.internal.scratch.Scratch;
import java.util.stream.LongStream;

/** The entries that are to stay in a queue, held on disk until it is rewritten. Thread-safe. */
public final class KeptLetters implements AutoCloseable {
  private final Scratch scratch = new Scratch();
  private long count;

  public KeptLetters() {
    scratch.update("CREATE TEMP TABLE kept (number INTEGER PRIMARY KEY, json)");
  }

  public synchronized void add(String json) {
    scratch.update("INSERT INTO kept VALUES (?, ?)", ++count, json);
  }

  /** Leaves only these in the queue, and the letters that have come meanwhile. */
  public void replace(Backlog backlog) {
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
