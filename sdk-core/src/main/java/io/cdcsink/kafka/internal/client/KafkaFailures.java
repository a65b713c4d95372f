package io.cdcsink.kafka.internal.client;

import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.internal.shared.RefillAdvice;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.DisconnectException;
import org.apache.kafka.common.errors.InvalidSessionTimeoutException;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TimeoutException;

/** Sorts the Kafka clients' exceptions into the kinds of failure. */
public final class KafkaFailures {
  private KafkaFailures() {}

  public static CdcException of(Throwable thrown, String servers) {
    Throwable error = thrown;
    while ((error instanceof ExecutionException || error instanceof CompletionException)
        && error.getCause() != null) {
      error = error.getCause();
    }
    if (error instanceof CdcException known) {
      return known;
    }
    if (error instanceof OffsetOutOfRangeException gap) {
      return new SetupException(
          ("Kafka does not have the next records to read, at %s: retention removed them, or the topic was"
                      + " re-created or cut.")
                  .formatted(gap.offsetOutOfRangePartitions())
              + RefillAdvice.AFTER_GAP,
          error);
    }
    if (error instanceof AuthenticationException) {
      return new SetupException(
          "Kafka at %s refused the login: %s. Check the sasl.* and ssl.* properties."
              .formatted(servers, error.getMessage()),
          error);
    }
    if (error instanceof InvalidSessionTimeoutException) {
      return new SetupException(
          ("Kafka at %s refused the session timeout. Set session.timeout.ms between the broker's"
                  + " group.min.session.timeout.ms and group.max.session.timeout.ms.")
              .formatted(servers),
          error);
    }
    if (error instanceof AuthorizationException) {
      return new SetupException(
          "Kafka at %s denied access: %s".formatted(servers, error.getMessage()), error);
    }
    if (error instanceof TimeoutException || error instanceof DisconnectException) {
      return new UnavailableException("Kafka at %s does not answer".formatted(servers), error);
    }
    if (error instanceof RetriableException
        || error instanceof RebalanceInProgressException
        || error instanceof CommitFailedException) {
      return new UnavailableException(
          "Kafka at %s is not ready (%s)".formatted(servers, inWords(error)), error);
    }
    List<Throwable> causes = Stream.iterate(error, Objects::nonNull, Throwable::getCause).toList();
    Throwable root = causes.get(causes.size() - 1);
    // This parser quotes the word that it stumbled on, which can be a password, so its error is not
    // kept.
    if (Stream.of(root.getStackTrace()).anyMatch(at -> at.getClassName().endsWith(".JaasConfig"))) {
      return new SetupException(
          "Kafka's sasl.jaas.config is malformed. Check its quotes and its last semicolon.");
    }
    return new SetupException(
        "Kafka at %s cannot be used: %s: %s"
            .formatted(servers, root.getClass().getSimpleName(), root.getMessage()),
        error);
  }

  /** Kafka names its errors well: NotLeaderOrFollowerException is "not leader or follower". */
  private static String inWords(Throwable error) {
    return error
        .getClass()
        .getSimpleName()
        .replaceFirst("Exception$", "")
        .replaceAll("(?<=[a-z])(?=[A-Z])", " ")
        .toLowerCase(Locale.ROOT);
  }

  /** At the start, no answer most likely means a wrong address. */
  public static SetupException atStart(Throwable thrown, String servers) {
    CdcException failure = of(thrown, servers);
    return failure instanceof SetupException setup
        ? setup
        : new SetupException(
            "Kafka at %s does not answer. Check bootstrapServers and security.protocol."
                .formatted(servers),
            failure);
  }
}
