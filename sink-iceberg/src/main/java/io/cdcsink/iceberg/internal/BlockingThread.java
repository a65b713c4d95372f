package io.cdcsink.iceberg.internal;

import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import java.nio.file.AccessDeniedException;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.util.ThreadPools;
import reactor.core.publisher.Mono;

/**
 * One thread for work that blocks. Unlike Reactor's schedulers it never interrupts cancelled work,
 * since an interrupt closes the file that the work is using.
 */
final class BlockingThread {
  private final ExecutorService executor;

  BlockingThread(String job) {
    executor = ThreadPools.newFixedThreadPool("cdcsink-iceberg-" + job, 1);
  }

  <T> Mono<T> call(Callable<T> work) {
    return Mono.<T>create(
        reply -> {
          var cancelled = new AtomicBoolean();
          reply.onCancel(() -> cancelled.set(true));
          executor.execute(
              () -> {
                try {
                  reply.success(cancelled.get() ? null : work.call());
                } catch (Exception | LinkageError | OutOfMemoryError e) {
                  if (!cancelled.get()) {
                    reply.error(classify(e));
                  }
                }
              });
        });
  }

  void close() {
    executor.shutdown();
  }

  private static CdcException classify(Throwable error) {
    for (Throwable cause = error; cause != null; cause = cause.getCause()) {
      if (cause instanceof CdcException known) {
        return known;
      } else if (cause instanceof NotAuthorizedException || cause instanceof ForbiddenException) {
        return new SetupException(
            "the catalog refuses access. Check its token or credential, and what they may do in the namespace.");
      } else if (cause instanceof AccessDeniedException denied) {
        return new SetupException(
            "this user may not use " + denied.getFile() + ". Check its permissions.");
      } else if (cause instanceof BadRequestException) {
        return new SetupException("the catalog refuses a request: " + cause.getMessage());
      } else if (cause instanceof OutOfMemoryError) {
        return new SetupException(
            "the heap is too small for its rows. Give Java more memory.", cause);
      } else if (cause instanceof LinkageError || cause instanceof ClassNotFoundException) {
        return new SetupException(
            ("a class is missing (%s). For tables in an object store, add Iceberg's jars for that store,"
                    + " such as iceberg-aws and iceberg-aws-bundle.")
                .formatted(cause.getMessage()),
            error);
      }
    }
    if (error instanceof IllegalArgumentException
        || error instanceof UnsupportedOperationException
        || error instanceof NullPointerException
        || error instanceof ClassCastException) {
      return new SetupException(
          "Iceberg cannot go on after " + error, error); // no retry mends these
    }
    return new UnavailableException(
        error.getClass().getSimpleName() + ": " + error.getMessage(), error);
  }
}
