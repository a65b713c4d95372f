package io.cdcsink.postgres.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.RetryLaterException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.r2dbc.postgresql.api.ErrorDetails;
import io.r2dbc.postgresql.api.PostgresqlException;
import io.r2dbc.spi.R2dbcException;
import java.io.IOException;
import java.security.cert.CertificateException;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sorts errors into the four kinds, by SQLSTATE since the driver's classes mislead. The server's
 * text can quote a row, so it is shown only for states where it holds nothing but names.
 */
public final class SqlFailures {
  public static final String FOREIGN_KEY = "23503";
  public static final String UNIQUE = "23505";
  public static final String DUPLICATE = "23505|23P01";

  private static final Pattern LATER = Pattern.compile("40...|55P03|23503|23001|23505|23P01");
  private static final Pattern OUTAGE = Pattern.compile("(08|25|53|55|57|58|72|XX)...");
  private static final Pattern SET_UP = Pattern.compile("(0A|26|28|3D|3F|42|F0)...");
  private static final Pattern ONLY_NAMES =
      Pattern.compile(
          "(08|25|28|3D|3F|53|55|57)...|42501|42P01|42P10|42703|42704|42804|42883|428C9");

  /** Outages, but extensions and triggers also raise them for a row that they do not like. */
  private static final Pattern UNEXPLAINED = Pattern.compile("XX000|5500[06]");

  /** Faults of the set-up, but types also raise them for bad text, as tsvector does. */
  private static final Pattern BAD_SYNTAX = Pattern.compile("0A...|3F000|42(?!501)...");

  /** Where the server reports that it is out of transaction ids, or a table out of pages. */
  private static final Set<String> EXHAUSTED =
      Set.of("GetNewTransactionId", "GetNewMultiXactId", "mdextend", "mdzeroextend");

  private SqlFailures() {}

  public static boolean hasState(Throwable error, String pattern) {
    ErrorDetails details = details(error);
    return details != null && details.getCode().matches(pattern);
  }

  /** Whether an error that counts as an outage or a wrong set-up can also be one row's doing. */
  public static boolean mayComeFromOneRow(Throwable error) {
    return isUnexplained(error) || hasState(error, BAD_SYNTAX.pattern());
  }

  public static boolean isUnexplained(Throwable error) {
    return hasState(error, UNEXPLAINED.pattern());
  }

  /** For an error that {@link #isUnexplained}, once it is known that other statements work. */
  public static RetryLaterException unexplained(Throwable error) {
    ErrorDetails details = requireNonNull(details(error));
    return new RetryLaterException(Refusals.reason(details), details.getMessage());
  }

  /** The server's error details, or null if the error is not the server's. */
  public static @Nullable ErrorDetails details(Throwable error) {
    return causes(error)
        .filter(PostgresqlException.class::isInstance)
        .map(cause -> ((PostgresqlException) cause).getErrorDetails())
        // The driver makes up class 08 for a lost connection, whose real cause lies deeper.
        .filter(details -> !details.getCode().startsWith("08") || details.getRoutine().isPresent())
        .findFirst()
        .orElse(null);
  }

  public static CdcException classify(Throwable error) {
    return classify(error, "PostgreSQL");
  }

  public static CdcException classify(Throwable error, String server) {
    if (error instanceof CdcException known) {
      return known;
    }
    ErrorDetails details = details(error);
    return details == null ? unanswered(error, server) : answered(details, server);
  }

  /** For work in which no change can be to blame. */
  public static CdcException outageOrSetup(Throwable error, String server) {
    ErrorDetails details = error instanceof CdcException ? null : details(error);
    return details == null || isExhausted(details)
        ? classify(error, server)
        : outageOrSetup(details.getCode(), details.getMessage(), server);
  }

  /** The same, for what another driver reports. */
  public static CdcException outageOrSetup(String state, String message, String server) {
    String said =
        ONLY_NAMES.matcher(state).matches()
            ? "%s says: %s (SQLSTATE %s)".formatted(server, message, state)
            : "%s failed with SQLSTATE %s, which its log explains".formatted(server, state);
    return OUTAGE.matcher(state).matches() || LATER.matcher(state).matches()
        ? new UnavailableException(said)
        : new SetupException(said + "." + advice(state));
  }

  private static CdcException answered(ErrorDetails error, String server) {
    String state = error.getCode();
    String detail = error.getMessage() + error.getDetail().map(more -> ": " + more).orElse("");
    if (state.equals("25P01")) {
      return new SetupException(
          "The handler ended its transaction. Leave commit and rollback to the sink.");
    }
    if (state.equals("25P02")) {
      return new BadChangeException("the handler went on after one of its statements had failed");
    }
    if (isExhausted(error)) {
      return new UnavailableException(
          "%s says: %s (SQLSTATE %s)".formatted(server, error.getMessage(), state));
    }
    if (LATER.matcher(state).matches() || Refusals.lacksPartition(error)) {
      return new RetryLaterException(Refusals.reason(error), detail);
    }
    return OUTAGE.matcher(state).matches() || SET_UP.matcher(state).matches()
        ? outageOrSetup(state, error.getMessage(), server)
        : new BadChangeException(Refusals.reason(error), detail);
  }

  /** The state is also that of a row that is too large. A proxy may leave the routine out. */
  private static boolean isExhausted(ErrorDetails error) {
    return error.getCode().equals("54000")
        && (error.getRoutine().filter(EXHAUSTED::contains).isPresent()
            || error.getMessage().startsWith("database is not accepting commands"));
  }

  private static String advice(String state) {
    return switch (state) {
      case "28000", "28P01" ->
          " Check the user, the password, sslmode and the server's pg_hba.conf.";
      case "3D000", "3F000" -> " Create it, or correct its name.";
      case "42501" -> " Grant the user that permission.";
      default -> "";
    };
  }

  private static CdcException unanswered(Throwable error, String server) {
    Throwable root = causes(error).reduce(error, (outer, inner) -> inner);
    if (causes(error).anyMatch(cause -> cause instanceof CertificateException)) {
      return new SetupException(
          "The certificate of %s is not trusted. Name its authority's PEM file in sslrootcert."
              .formatted(server),
          error);
    }
    if ("Password must not be null".equals(root.getMessage())) {
      return new SetupException(
          server + " asks for a password. Give it in the URL, or by password().");
    }
    // Other exceptions come from code that handles values, and may quote one.
    boolean aboutTheConnection =
        root instanceof IOException
            || root instanceof R2dbcException
            || root instanceof TimeoutException;
    return aboutTheConnection
        ? new UnavailableException(
            "No working connection to %s (%s). Check the address, sslmode and that the server is up"
                .formatted(
                    server, requireNonNullElse(root.getMessage(), root.getClass().getName())),
            error)
        : new UnavailableException(
            "Talking to %s failed with %s at %s. Check the user, the password and the TLS files"
                .formatted(
                    server,
                    root.getClass().getName(),
                    Stream.of(root.getStackTrace())
                        .findFirst()
                        .map(String::valueOf)
                        .orElse("an unknown place")),
            causes(error).filter(OutOfMemoryError.class::isInstance).findFirst().orElse(null));
  }

  private static Stream<Throwable> causes(Throwable error) {
    return Stream.iterate(error, Objects::nonNull, Throwable::getCause).limit(20);
  }
}
