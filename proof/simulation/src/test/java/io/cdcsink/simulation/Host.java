package io.cdcsink.simulation;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.Exceptions;
import reactor.core.scheduler.Scheduler;

/** A process on virtual time, which can be frozen or killed between any two of its tasks. */
public final class Host implements Scheduler {
  private final Clock clock;
  private final Deque<Runnable> overdue = new ArrayDeque<>();
  private boolean alive = true;
  private boolean frozen;

  public Host(Clock clock) {
    this.clock = clock;
  }

  public void after(long delay, Runnable task) {
    clock.after(
        delay,
        () -> {
          if (frozen) {
            overdue.add(task);
          } else if (alive) {
            task.run();
          }
        });
  }

  public boolean isAlive() {
    return alive;
  }

  public void kill() {
    alive = false;
  }

  public void freeze(long duration) {
    frozen = true;
    clock.after(
        duration,
        () -> {
          frozen = false;
          while (alive && !overdue.isEmpty()) {
            overdue.remove().run();
          }
        });
  }

  @Override
  public long now(TimeUnit unit) {
    return unit.convert(clock.now(), TimeUnit.MILLISECONDS);
  }

  @Override
  public Disposable schedule(Runnable task) {
    return createWorker().schedule(task);
  }

  @Override
  public Disposable schedule(Runnable task, long delay, TimeUnit unit) {
    return createWorker().schedule(task, delay, unit);
  }

  @Override
  public Worker createWorker() {
    return new Tasks();
  }

  private final class Tasks implements Worker {
    private boolean disposed;

    @Override
    public Disposable schedule(Runnable task) {
      return schedule(task, 0, TimeUnit.MILLISECONDS);
    }

    @Override
    public Disposable schedule(Runnable task, long delay, TimeUnit unit) {
      if (disposed) {
        throw Exceptions.failWithRejected();
      }
      Disposable handle = Disposables.single();
      after(
          unit.toMillis(delay),
          () -> {
            if (!disposed && !handle.isDisposed()) {
              task.run();
            }
          });
      return handle;
    }

    @Override
    public void dispose() {
      disposed = true;
    }
  }
}
