package io.cdcsink.elasticsearch;

import static java.util.Objects.requireNonNullElse;

import co.elastic.clients.elasticsearch._types.ElasticsearchException;
import co.elastic.clients.elasticsearch._types.ErrorCause;
import co.elastic.clients.transport.TransportException;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import java.io.IOException;
import java.util.StringJoiner;
import java.util.concurrent.CompletionException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import org.apache.http.ContentTooLongException;
import org.elasticsearch.client.ResponseException;
import org.jspecify.annotations.Nullable;

/**
 * An error that the server answered with, for a request or for one item. Its reason can quote the
 * document, so it reaches only a dead letter's detail.
 */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;
  private static final Pattern TYPE = Pattern.compile("\"type\":\"(\\w+)\"");
  private static final Pattern FIELD =
      Pattern.compile(
          "(?:parse field|mapping for|introduction of|mapper|non object mapping|Field) \\[([^\\].]{1,100})");
  private static final Pattern PRESSURE =
      Pattern.compile("_operation_bytes=(\\d+), max_\\w+=(\\d+)");
  private static final Pattern CURRENT_VERSION =
      Pattern.compile("version conflict, current version \\[(\\d+)][^:]*$");

  final int status;
  final String type;
  private final String reason;

  private Refusal(int status, @Nullable String type, @Nullable String reason) {
    super(status + " " + type, null, false, false);
    this.status = status;
    this.type = requireNonNullElse(type, "error");
    this.reason = requireNonNullElse(reason, "");
  }

  static Refusal of(int status, ErrorCause error) {
    var reason = new StringJoiner(": ");
    for (ErrorCause cause = error; cause != null; cause = cause.causedBy()) {
      reason.add(cause.reason());
    }
    return new Refusal(status, error.type(), reason.toString());
  }

  /** A refusal if the server answered, else an outage. */
  static RuntimeException from(Throwable thrown, String server) {
    Throwable error =
        thrown instanceof CompletionException && thrown.getCause() != null
            ? thrown.getCause()
            : thrown;
    if (error instanceof ElasticsearchException answered) {
      return of(answered.status(), answered.error());
    } else if (error instanceof ResponseException answered) {
      Matcher type = TYPE.matcher(String.valueOf(answered.getMessage()));
      return new Refusal(
          answered.getResponse().getStatusLine().getStatusCode(),
          type.find() ? type.group(1) : null,
          answered.getMessage());
    } else if (error instanceof TransportException unreadable) {
      return unreadable.statusCode() == 401
              || unreadable.statusCode() == 403
              || unreadable.statusCode() >= 500
          ? new Refusal(unreadable.statusCode(), null, null)
          : new UnavailableException(
              "%s answered %d, but not as Elasticsearch 8 or 9 does. Check the URL"
                  .formatted(server, unreadable.statusCode()));
    } else if (error instanceof ContentTooLongException) {
      return new Refusal(413, null, null);
    } else if (error instanceof SSLException) {
      return new UnavailableException(
          "TLS with %s failed (%s). Check the URL's scheme and caCertificate"
              .formatted(server, error.getMessage()),
          error);
    }
    String why = error instanceof IOException ? error.getMessage() : error.getClass().getName();
    return new UnavailableException(
        "%s does not answer (%s). Check the URL".formatted(server, why), error);
  }

  /** A 429 can mean that the request would be too large even on an idle node. */
  boolean isTooLarge() {
    Matcher pressure = PRESSURE.matcher(reason);
    return status == 413
        || (status == 429 && reason.contains("exceeds the maximum allowed operation size"))
        || (status == 429
            && pressure.find()
            && Long.parseLong(pressure.group(1)) > Long.parseLong(pressure.group(2)));
  }

  boolean isMissingIndex() {
    return type.equals("index_not_found_exception");
  }

  /** The {@code _version} that an external version lost to, or 0 if that is not what happened. */
  long currentVersion() {
    Matcher version = CURRENT_VERSION.matcher(reason);
    return version.find() ? Long.parseLong(version.group(1)) : 0;
  }

  /** What kind of failure this is, for a document of that index. */
  CdcException toFailure(String index) {
    String what = "Elasticsearch answered %d %s for index %s".formatted(status, type, index);
    if (isTooLarge()) {
      return new BadChangeException(what + ": the document is too large", reason);
    } else if (status == 429
        || status == 408
        || status >= 500
        || isMissingIndex()
        || type.equals("cluster_block_exception")
        || type.equals("index_closed_exception")) {
      return new UnavailableException(what);
    } else if (status == 401) {
      return new SetupException(
          "Elasticsearch refused the login (401). Check the user and password, or the API key");
    } else if (status == 403) {
      return new SetupException(what + ". Grant the missing privilege: " + reason);
    } else if (type.equals("routing_missing_exception")) {
      return new SetupException(what + ". The index requires routing: set it on the sink");
    }
    Matcher field = FIELD.matcher(reason);
    if (!field.find()) {
      return new BadChangeException(what, reason);
    } else if (field.group(1).equals(StoredGuards.FIELD) && type.startsWith("strict")) {
      return Adoption.needsGuardMapping(index);
    }
    String fix =
        type.startsWith("strict")
            ? "is not in its strict mapping. Add it there, or drop the column"
            : "does not fit its mapping. If that is JSON whose shape varies by row, list it as unindexed for a new index";
    return new BadChangeException("%s: column %s %s".formatted(what, field.group(1), fix), reason);
  }

  /** As {@link #toFailure}, for a call that holds no document, so that its reason can be shown. */
  CdcException toSetupFailure(String index) {
    CdcException failure = toFailure(index);
    return failure instanceof BadChangeException
        ? new SetupException(
            "Elasticsearch refused to set up index %s: %s".formatted(index, reason))
        : failure;
  }
}
