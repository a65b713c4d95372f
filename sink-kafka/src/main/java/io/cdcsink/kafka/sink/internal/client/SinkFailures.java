package io.cdcsink.kafka.sink.internal.client;

import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.kafka.internal.client.KafkaFailures;
import java.io.UncheckedIOException;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.InvalidTxnTimeoutException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.UnsupportedVersionException;

/** Sorts what the clients throw while the sink runs. Anything unknown is worth another try. */
final class SinkFailures {
  private SinkFailures() {}

  static CdcException of(Throwable thrown, String servers) {
    Throwable last = thrown;
    for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
      last = cause;
      if (cause instanceof CdcException known) {
        return known;
      } else if (cause instanceof RecordTooLargeException
          || cause instanceof RecordBatchTooLargeException) {
        return new BadChangeException(Topics.TOO_LARGE);
      } else if (cause instanceof InvalidRecordException
          || cause instanceof InvalidTimestampException) {
        return new BadChangeException("Kafka refuses its record", cause.getMessage());
      } else if (needsAPerson(cause)) {
        return KafkaFailures.of(cause, servers);
      } else if (cause instanceof UncheckedIOException) {
        return new SetupException(
            "The local copy of the topics cannot be written: %s. Make room, or set directory."
                .formatted(cause.getMessage()),
            cause);
      }
    }
    return new UnavailableException(
        "Kafka at %s: %s".formatted(servers, last.getClass().getSimpleName()), thrown);
  }

  private static boolean needsAPerson(Throwable error) {
    return error instanceof AuthenticationException
        || error instanceof AuthorizationException
        || error instanceof UnsupportedVersionException
        || error instanceof InvalidConfigurationException
        || error instanceof InvalidTopicException
        || error instanceof InvalidReplicationFactorException
        || error instanceof InvalidTxnTimeoutException
        || error instanceof PolicyViolationException;
  }
}
