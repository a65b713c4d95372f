package io.cdcsink.internal.engine.delivery;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import reactor.core.Disposable;

/**
 * Lets batches of large rows take turns, across all sinks (G6). A sink and its driver make several
 * copies of each row that they send, so every lane at once would need many times the buffers.
 */
public final class LargeWrites {
  private static final int LARGE_ROW_BYTES = 256 << 10;
  private static final int SHARE_OF_HEAP = 10;

  private final long limit = Runtime.getRuntime().maxMemory() / SHARE_OF_HEAP;
  private final Deque<Turn> waiting = new ArrayDeque<>();
  private long inFlight;

  private final class Turn implements Disposable {
    private final long bytes;
    private final Runnable write;
    private boolean ended;

    Turn(long bytes, Runnable write) {
      this.bytes = bytes;
      this.write = write;
    }

    @Override
    public void dispose() {
      if (!ended && !waiting.remove(this)) {
        inFlight -= bytes;
      }
      ended = true;
      startThoseThatFit();
    }
  }

  /** Starts the write, now or in its turn. Dispose of the result once the write has ended. */
  Disposable start(List<Pending> batch, Runnable write) {
    long bytes = batch.stream().mapToLong(Pending::bytes).filter(b -> b >= LARGE_ROW_BYTES).sum();
    if (bytes == 0) {
      write.run();
      return () -> {};
    }
    var turn = new Turn(bytes, write);
    waiting.add(turn);
    startThoseThatFit();
    return turn;
  }

  private void startThoseThatFit() {
    while (!waiting.isEmpty() && (inFlight == 0 || inFlight + waiting.element().bytes <= limit)) {
      Turn turn = waiting.remove();
      inFlight += turn.bytes;
      turn.write.run();
    }
  }
}
