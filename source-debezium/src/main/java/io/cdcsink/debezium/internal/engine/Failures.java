package io.cdcsink.debezium.internal.engine;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.debezium.internal.settings.Settings;
import io.cdcsink.debezium.internal.slot.Slot;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.postgres.internal.SqlFailures;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.apache.kafka.connect.errors.RetriableException;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Tells outages from wrong set-ups. It shows only those messages that cannot quote a row. */
final class Failures {
  private static final String BAD_PROPERTY = "Connector configuration is not valid";

  private Failures() {}

  static CdcException classify(Throwable error, Settings settings) {
    List<Throwable> causes =
        Stream.iterate(error, Objects::nonNull, Throwable::getCause).limit(20).toList();
    for (Throwable cause : causes) {
      if (cause instanceof CdcException known) {
        return known;
      } else if (cause instanceof SQLException sql && sql.getSQLState() != null) {
        return ofSql(sql, settings);
      } else if (cause instanceof LinkageError) {
        return new SetupException(
            "Debezium cannot run on this class path: %s. Kafka's client and its connect-* modules must have one version."
                .formatted(cause),
            cause);
      } else if (requireNonNullElse(cause.getMessage(), "").startsWith(BAD_PROPERTY)) {
        return new SetupException("Debezium refuses a property. " + cause.getMessage());
      }
    }
    String what = causes.get(causes.size() - 1).getClass().getName();
    return causes.stream().anyMatch(Failures::mayPass)
        ? new UnavailableException("Debezium lost %s, with %s".formatted(settings, what))
        : new SetupException(
            "Debezium failed on %s with %s. Its log, under io.debezium, says why."
                .formatted(settings, what));
  }

  private static boolean mayPass(Throwable cause) {
    return cause instanceof IOException
        || cause instanceof TimeoutException
        || cause instanceof RetriableException;
  }

  private static CdcException ofSql(SQLException error, Settings settings) {
    String state = error.getSQLState();
    ServerErrorMessage server =
        error instanceof PSQLException known ? known.getServerErrorMessage() : null;
    String message = server == null ? error.getMessage() : server.getMessage();
    CdcException failure =
        SqlFailures.outageOrSetup(state, String.valueOf(message), settings.address().toString());
    return switch (state) {
      case "42501" ->
          new SetupException(
              failure.getMessage()
                  + " It needs REPLICATION, SELECT on the tables, and BYPASSRLS if they have row-level security.");
      // To others this is an outage, but no slot comes free by itself.
      case "53400" ->
          new SetupException(
              failure.getMessage()
                  + ". Drop a slot that is no longer used, or raise max_replication_slots.");
      // The server reads old changes with the catalog of their time, so creating it cannot help.
      case "42704" ->
          new SetupException(
              "%s The slot holds changes from a time when that did not exist. %s"
                  .formatted(failure.getMessage(), Slot.START_OVER));
      default -> failure;
    };
  }
}
