package io.cdcsink.simulation.engine;

import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.simulation.Host;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;

/** The way to a server, and all that can go wrong on it. A request outlives its sender. */
@SuppressWarnings("StaticAssignmentOfThrowable") // a stack trace for each would slow every seed
final class Server {
  /** Marks the failures that the simulation causes. */
  static final String INJECTED = "injected";

  static final UnavailableException UNAVAILABLE = new UnavailableException(INJECTED + " outage");
  private static final SetupException FORBIDDEN = new SetupException(INJECTED + " wrong set-up");
  private static final List<Mishap> MISHAPS =
      List.of(
          Mishap.REFUSED,
          Mishap.LANDS_LATE,
          Mishap.FAILS_THEN_LANDS,
          Mishap.LANDS_TWICE,
          Mishap.ANSWER_LOST,
          Mishap.ANSWER_LATE);

  final String name;
  private final World world;
  private long downUntil;

  private enum Mishap {
    NONE,
    REFUSED,
    FORBIDDEN,
    LANDS_LATE,
    FAILS_THEN_LANDS,
    LANDS_TWICE,
    ANSWER_LOST,
    ANSWER_LATE
  }

  Server(World world, String name) {
    this.world = world;
    this.name = name;
  }

  void goDown(long duration) {
    downUntil = world.clock.now() + duration;
  }

  Mono<Void> run(Instance caller, Runnable effect) {
    return call(
        caller,
        () -> {
          effect.run();
          return null;
        });
  }

  /** The effect happens on the server, at any time after the call, and perhaps twice or never. */
  <T> Mono<T> call(Instance caller, Supplier<T> effect) {
    return Mono.create(
        sink -> {
          world.checkers.forEach(checker -> checker.called(caller, this));
          var call = new Call<>(caller.host, effect, sink);
          sink.onCancel(() -> call.answered = true);
          call.send(nextMishap());
        });
  }

  private Mishap nextMishap() {
    if (world.clock.now() < downUntil) {
      return Mishap.REFUSED;
    }
    if (!world.faults.isMishap()) {
      return Mishap.NONE;
    }
    Mishap mishap = world.chance.percent(3) ? Mishap.FORBIDDEN : world.chance.oneOf(MISHAPS);
    world.simulation.count("call " + mishap.name().toLowerCase(Locale.ROOT).replace('_', ' '));
    world.simulation.note(() -> name + " " + mishap);
    return mishap;
  }

  private long soon() {
    return world.chance.between(0, world.settings.latency());
  }

  /** Past the write timeout, and now and then past every other. */
  private long late() {
    return world.chance.between(2_000, world.chance.percent(10) ? 70_000 : 8_000);
  }

  private final class Call<T> {
    private final Host host;
    private final Supplier<T> effect;
    private final MonoSink<T> sink;
    private boolean answered;

    Call(Host host, Supplier<T> effect, MonoSink<T> sink) {
      this.host = host;
      this.effect = effect;
      this.sink = sink;
    }

    void send(Mishap mishap) {
      switch (mishap) {
        case NONE -> land(soon(), soon());
        case REFUSED -> fail(soon(), UNAVAILABLE);
        case FORBIDDEN -> fail(soon(), FORBIDDEN);
        case LANDS_LATE -> land(late(), soon());
        case ANSWER_LATE -> land(soon(), late());
        case FAILS_THEN_LANDS -> {
          fail(soon(), UNAVAILABLE);
          land(late(), 0);
        }
        case LANDS_TWICE -> {
          land(soon(), soon());
          land(late(), 0);
        }
        case ANSWER_LOST -> {
          long there = soon();
          fail(there, UNAVAILABLE);
          land(there, 1);
        }
      }
    }

    private void land(long there, long back) {
      world.clock.after(
          there,
          () -> {
            try {
              T value = effect.get();
              answer(back, () -> sink.success(value));
            } catch (CdcException e) {
              fail(back, e);
            }
          });
    }

    private void fail(long delay, CdcException cause) {
      answer(delay, () -> sink.error(cause));
    }

    private void answer(long delay, Runnable signal) {
      host.after(
          delay,
          () -> {
            if (!answered) {
              answered = true;
              signal.run();
            }
          });
    }
  }
}
