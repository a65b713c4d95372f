package io.cdcsink.kafka.internal.consumer;

import static java.util.Objects.requireNonNull;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.failure.SetupException;
import io.cdcsink.kafka.internal.client.KafkaFailures;
import io.cdcsink.kafka.internal.client.KafkaSettings;
import io.cdcsink.source.Assignments;
import io.cdcsink.source.Page;
import io.cdcsink.source.SourceReader;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.kafka.common.errors.InvalidSessionTimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.core.publisher.Sinks;

/**
 * Gives the {@link Poller} a thread of its own, since a consumer blocks and is not thread-safe. The
 * engine's calls reach it through a queue, which holds at most a read and a few commits.
 */
public final class KafkaReader implements SourceReader {
  private static final Logger log = LoggerFactory.getLogger(KafkaReader.class);
  private static final long IDLE_WAIT_MS = 100;

  private final Assignments assignments;
  private final BlockingQueue<Call<?>> calls = new LinkedBlockingQueue<>();
  private final Sinks.Empty<Void> closed = Sinks.empty();
  private final Thread thread;
  private KafkaSettings settings;
  private volatile boolean closing;
  private volatile @Nullable Poller poller;

  /** A failure with no call to report it to, kept for the next read. */
  private @Nullable SetupException fatal;

  private record Call<T>(boolean isRead, Function<Poller, @Nullable T> work, MonoSink<T> reply) {}

  private KafkaReader(KafkaSettings settings, Assignments assignments) {
    this.settings = settings;
    this.assignments = assignments;
    thread = new Thread(this::serve, "cdcsink-kafka-" + settings.groupId());
    thread.setDaemon(true);
  }

  public static KafkaReader start(KafkaSettings settings, Assignments assignments) {
    var reader = new KafkaReader(settings, assignments);
    reader.thread.start();
    return reader;
  }

  @Override
  public Mono<List<Page>> read(Set<String> paused) {
    return Mono.create(reply -> calls.add(new Call<>(true, open -> open.read(paused), reply)));
  }

  @Override
  public Mono<Void> commit(Map<String, Checkpoint> checkpoints) {
    Function<Poller, @Nullable Void> commit =
        open -> {
          open.commit(checkpoints);
          return null;
        };
    return Mono.create(reply -> calls.add(new Call<>(false, commit, reply)));
  }

  @Override
  public boolean isReady() {
    Poller open = poller;
    return open != null && open.hasJoined();
  }

  @Override
  public Map<String, Long> endOffsets() {
    Poller open = poller;
    return open == null ? Map.of() : open.endOffsets();
  }

  @Override
  public Mono<Map<String, Long>> fetchEnds() {
    return Mono.create(reply -> calls.add(new Call<>(false, Poller::fetchEnds, reply)));
  }

  @Override
  public Mono<Void> close() {
    closing = true;
    if (poller == null) {
      thread.interrupt(); // it is still waiting for the servers
    }
    return closed.asMono();
  }

  private void serve() {
    try {
      connect();
      long lastPoll = System.nanoTime();
      while (!closing) {
        Call<?> call = calls.poll(IDLE_WAIT_MS, TimeUnit.MILLISECONDS);
        if (call != null) {
          answer(call);
        }
        if (call != null && call.isRead) {
          lastPoll = System.nanoTime();
        } else if (System.nanoTime() - lastPoll >= TimeUnit.MILLISECONDS.toNanos(IDLE_WAIT_MS)) {
          idle();
          lastPoll = System.nanoTime();
        }
      }
    } catch (InterruptedException closedWhileConnecting) {
      // Nothing is left to answer.
    } finally {
      disconnect();
    }
  }

  private void connect() {
    try {
      poller = new Poller(settings, assignments);
    } catch (RuntimeException | LinkageError e) {
      fatal = KafkaFailures.atStart(e, settings.servers());
    }
  }

  private <T> void answer(Call<T> call) {
    Poller open = poller;
    if (open == null || (call.isRead && fatal != null)) {
      call.reply.error(requireNonNull(fatal));
      return;
    }
    try {
      call.reply.success(run(open, call.work));
    } catch (RuntimeException | Error e) {
      call.reply.error(KafkaFailures.of(e, settings.servers()));
    }
  }

  /** If the broker refuses our default session timeout, connects again with Kafka's default. */
  private <T> @Nullable T run(Poller open, Function<Poller, @Nullable T> work) {
    try {
      return work.apply(open);
    } catch (InvalidSessionTimeoutException refused) {
      KafkaSettings fallback = settings.withKafkasSessionTimeout();
      if (fallback == null) {
        throw refused;
      }
      log.warn(
          "Kafka refuses a short session timeout, so a killed instance is replaced only after 45 s."
              + " Set session.timeout.ms to the broker's group.min.session.timeout.ms");
      open.close();
      poller = null;
      settings = fallback;
      connect();
      Poller reopened = poller;
      if (reopened == null) {
        throw requireNonNull(fatal);
      }
      return work.apply(reopened);
    }
  }

  private void idle() {
    Poller open = poller;
    try {
      if (open != null) {
        run(
            open,
            idling -> {
              idling.idle();
              return null;
            });
      }
    } catch (RuntimeException | Error e) {
      if (KafkaFailures.of(e, settings.servers()) instanceof SetupException setup) {
        fatal = setup;
      }
    }
  }

  private void disconnect() {
    Poller open = poller;
    try {
      if (open != null) {
        Thread.interrupted(); // an interrupt meant for the connecting would spoil the closing
        open.close();
      }
      closed.tryEmitEmpty().orThrow();
    } catch (RuntimeException e) {
      closed.tryEmitError(KafkaFailures.of(e, settings.servers())).orThrow();
    }
  }
}
