package io.cdcsink.internal.engine.runtime;

import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import java.io.IOException;
import java.nio.channels.UnresolvedAddressException;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.Duration;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.Exceptions;

/**
 * Sorts foreign exceptions into the four kinds. Their messages may quote rows, and are not shown.
 */
public final class Failures {
  private static final int MAX_CAUSES = 32;

  /** The exceptions that faulty code throws, and will throw again for the same change. */
  private static final List<Class<? extends RuntimeException>> BUGS =
      List.of(
          NullPointerException.class,
          ClassCastException.class,
          IllegalArgumentException.class,
          IndexOutOfBoundsException.class,
          ArithmeticException.class,
          ArrayStoreException.class,
          NegativeArraySizeException.class,
          UnsupportedOperationException.class,
          NoSuchElementException.class,
          ConcurrentModificationException.class,
          DateTimeException.class);

  private Failures() {}

  /** A sink's failed write: a bug makes its change bad, and anything else is a failure of I/O. */
  public static CdcException ofWrite(Throwable thrown) {
    Throwable error = Exceptions.unwrap(thrown);
    Throwable inner = causes(error).filter(cause -> !isWrapper(cause)).findFirst().orElse(error);
    return inner instanceof RuntimeException bug
            && BUGS.stream().anyMatch(kind -> kind.isInstance(bug))
            && causes(bug)
                .noneMatch(cause -> isNetworkFailure(cause) || cause instanceof SQLException)
        ? ofFunction("the sink", bug)
        : ofIo(error);
  }

  private static boolean isWrapper(Throwable error) {
    return error instanceof CompletionException
        || error instanceof ExecutionException
        || error.getClass() == RuntimeException.class;
  }

  /** Timeouts go by name, since those of Lettuce, R2DBC, JDBC and Netty share no supertype. */
  public static boolean isNetworkFailure(Throwable error) {
    return error instanceof IOException
        || error instanceof UnresolvedAddressException
        || error instanceof TimeoutException
        || error.getClass().getName().endsWith("TimeoutException");
  }

  /** The error and its causes, outermost first. */
  public static Stream<Throwable> causes(Throwable error) {
    return Stream.iterate(error, Objects::nonNull, Throwable::getCause).limit(MAX_CAUSES);
  }

  /** An unknown failure of I/O is an outage: waiting loses nothing, and it may pass. */
  public static CdcException ofIo(Throwable thrown) {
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

  /**
   * Drivers wrap an OutOfMemoryError as a failure of their connection. Netty's, for direct memory,
   * is one too.
   */
  private static @Nullable Throwable outOfMemory(Throwable error) {
    return causes(error)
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
  public static CdcException ofFunction(String what, RuntimeException error) {
    if (outOfMemory(error) != null) {
      return lacksMemory(error);
    }
    return error instanceof CdcException known
        ? known
        : new BadChangeException(what + " threw " + describe(error), error.getMessage());
  }

  /** A sink's wrong set-up, under the sink's name. */
  public static SetupException ofSink(String sink, CdcException failure) {
    return new SetupException("Sink %s: %s".formatted(sink, sentence(failure)), failure);
  }

  /** The exception's class and where it was thrown, outside the JDK if possible. */
  public static String describe(Throwable error) {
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

  /** The message with a full stop, unless it ends with a command, which must stay fit to paste. */
  public static String sentence(CdcException failure) {
    String reason = reason(failure);
    return reason.matches("(?s).*\n  [^\n]*") ? reason : reason + ".";
  }

  static String inWords(Duration duration) {
    return duration.toMillis() % 1000 == 0
        ? duration.toSeconds() + " s"
        : duration.toMillis() + " ms";
  }
}
