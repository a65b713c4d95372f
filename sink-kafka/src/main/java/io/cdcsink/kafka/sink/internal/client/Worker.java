package io.cdcsink.kafka.sink.internal.client;

import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.common.errors.InterruptException;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** One thread for a set of blocking clients, which takes their calls in turn. */
public final class Worker<C extends Worker.Clients> {
  private final C clients;
  private final String servers;
  private final ThreadPoolExecutor thread;

  /** Clients that only the worker's thread uses. */
  public interface Clients extends AutoCloseable {
    @Override
    void close();
  }

  public Worker(C clients, ClientSettings settings) {
    this.clients = clients;
    servers = settings.servers();
    thread =
        new ThreadPoolExecutor(
            1,
            1,
            0,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            work -> {
              var created = new Thread(work, "cdcsink-kafka-sink");
              created.setDaemon(true);
              return created;
            });
  }

  /** A cancelled call that has begun runs on, so a long read of a topic is never started over. */
  public <T> Mono<T> call(Function<C, T> work) {
    return Mono.create(
        reply -> {
          var cancelled = new AtomicBoolean();
          Runnable task =
              () -> {
                try {
                  reply.success(work.apply(clients));
                } catch (RuntimeException | Error e) {
                  if (!cancelled.get()) {
                    reply.error(e instanceof Error ? e : SinkFailures.of(e, servers));
                  }
                }
              };
          thread.execute(task);
          reply.onCancel(
              () -> {
                cancelled.set(true);
                thread.remove(task);
              });
        });
  }

  public Mono<Void> run(Consumer<C> work) {
    return call(open -> {
          work.accept(open);
          return true;
        })
        .then();
  }

  /** Interrupts the call that is under way, and closes the clients even if it is cancelled. */
  public Mono<Void> close() {
    Mono<Void> closing = Mono.fromRunnable(this::stop);
    return Mono.fromFuture(() -> closing.subscribeOn(Schedulers.boundedElastic()).toFuture(), true);
  }

  private void stop() {
    thread.shutdownNow();
    try {
      if (thread.awaitTermination(1, TimeUnit.MINUTES)) {
        clients.close();
      }
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
  }
}
