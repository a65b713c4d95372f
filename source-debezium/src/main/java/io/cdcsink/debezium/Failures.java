package io.cdcsink.debezium;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.connect.errors.RetriableException;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Tells outages from wrong set-ups. It shows only those messages that cannot quote a row. */
final class Failures {
  private static final Pattern OUTAGE = Pattern.compile("(08|40|53|57)...|55006|55P03|25006");
  private static final Pattern ONLY_NAMES = Pattern.compile("(08|25|28|3D|3F|42|53|55|57|58)...");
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
    String said =
        "%s: %s (SQLSTATE %s).%s"
            .formatted(
                settings.address(),
                ONLY_NAMES.matcher(state).matches() ? message : "see its log",
                state,
                advice(state));
    return OUTAGE.matcher(state).matches()
        ? new UnavailableException(said)
        : new SetupException(said);
  }

  private static String advice(String state) {
    return switch (state) {
      case "08001" -> " Check the address, sslmode and that the server is up.";
      case "08004", "28000", "28P01" -> " Check the user, the password and pg_hba.conf.";
      case "3D000" -> " Correct the database's name.";
      case "42501" ->
          " The user needs REPLICATION and SELECT on the tables. It also needs to own them, unless"
              + " a publication holds them already, and CREATE on the database, unless there is"
              + " also a checkpoint store.";
      case "53400" -> " Drop a slot that is no longer used, or raise max_replication_slots.";
      default -> "";
    };
  }
}
