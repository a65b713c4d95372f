package io.cdcsink.internal.engine;

import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import java.time.Duration;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.Exceptions;

/**
 * Sorts foreign exceptions into the four kinds. Their messages may quote rows, and are not shown.
 */
public final class Failures {
  private static final int MAX_CAUSES = 32;

  private Failures() {}

  /** An unknown failure of I/O is an outage: waiting loses nothing, and it may pass. */
  static CdcException ofIo(Throwable thrown) {
    Throwable error = Exceptions.unwrap(thrown);
    if (!(error instanceof SetupException) && outOfMemory(error) != null) {
      return lacksMemory(error);
    }
    if (error instanceof CdcException known) {
      return known;
    }
    if (error instanceof Error) {
      String what = error instanceof LinkageError ? error.toString() : describe(error);
      return new SetupException("The run cannot go on after " + what + ".", error);
    }
    return new UnavailableException(describe(error), error);
  }

  /** Drivers wrap it as a failure of their connection. Netty's, for direct memory, is one too. */
  private static @Nullable Throwable outOfMemory(Throwable error) {
    return Stream.iterate(error, Objects::nonNull, Throwable::getCause)
        .limit(MAX_CAUSES)
        .flatMap(cause -> Stream.concat(Stream.of(cause), Stream.of(cause.getSuppressed())))
        .filter(OutOfMemoryError.class::isInstance)
        .findFirst()
        .orElse(null);
  }

  private static SetupException lacksMemory(Throwable error) {
    return new SetupException(
        "This process ran out of memory (OutOfMemoryError). Raise -Xmx, and -XX:MaxDirectMemorySize"
            + " if it is set, or lower the sinks' bufferBytes and batchBytes.",
        outOfMemory(error));
  }

  /** A user's function that throws will throw again, so its change is bad. */
  static CdcException ofFunction(String what, RuntimeException error) {
    if (outOfMemory(error) != null) {
      return lacksMemory(error);
    }
    return error instanceof CdcException known
        ? known
        : new BadChangeException(what + " threw " + describe(error), error.getMessage());
  }

  /** A sink's wrong set-up, under the sink's name. */
  static SetupException ofSink(String sink, CdcException failure) {
    return new SetupException("Sink %s: %s.".formatted(sink, reason(failure)), failure);
  }

  /** The exception's class and where it was thrown, outside the JDK if possible. */
  static String describe(Throwable error) {
    return error.getClass().getName()
        + Stream.of(error.getStackTrace())
            .filter(frame -> frame.getModuleName() == null)
            .findFirst()
            .map(frame -> " at " + frame)
            .orElse("");
  }

  /** The message, with no full stop, to build a sentence around. */
  public static String reason(CdcException failure) {
    return String.valueOf(failure.getMessage()).replaceFirst("\\.$", "");
  }

  static String say(Duration duration) {
    return duration.toMillis() % 1000 == 0
        ? duration.toSeconds() + " s"
        : duration.toMillis() + " ms";
  }
}
