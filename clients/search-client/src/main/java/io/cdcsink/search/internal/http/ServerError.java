package io.cdcsink.search.internal.http;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.search.internal.mapping.Mapping;
import io.cdcsink.search.internal.server.JsonPath;
import io.cdcsink.search.internal.server.Product;
import java.util.StringJoiner;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An error that the server answered with, for a request or for one item. Its reason can quote the
 * document, so it reaches only a dead letter's detail.
 */
public final class ServerError extends RuntimeException {
  private static final long serialVersionUID = 1;
  private static final Pattern FIELD =
      Pattern.compile(
          "(?:parse field|mapping for|introduction of|mapper|non object mapping|Field) \\[([^\\].]{1,100})");
  private static final Pattern PRESSURE =
      Pattern.compile("_operation_bytes=(\\d+), max_\\w+=(\\d+)");
  private static final Pattern CURRENT_VERSION =
      Pattern.compile("version conflict, current version \\[(\\d+)][^:]*$");

  private final Product product;
  public final int status;
  public final String type;
  private final String reason;

  private ServerError(Product product, int status, @Nullable String type, @Nullable String reason) {
    super(status + " " + type, null, false, false);
    this.product = product;
    this.status = status;
    this.type = requireNonNullElse(type, "error");
    this.reason = requireNonNullElse(reason, "");
  }

  /** From the "error" member of a response or an item, if there is one. */
  public static ServerError of(Product product, int status, @Nullable Object error) {
    var reason = new StringJoiner(": ");
    for (Object cause = error; cause != null; cause = JsonPath.at(cause, "caused_by")) {
      reason.add(String.valueOf(JsonPath.at(cause, "reason")));
    }
    return new ServerError(
        product,
        status,
        JsonPath.at(error, "type") instanceof String type ? type : null,
        reason.toString());
  }

  /** Matches the errors in which the server answered with this status. */
  public static Predicate<Throwable> withStatus(int status) {
    return e -> e instanceof ServerError error && error.status == status;
  }

  /** A 429 can mean that the request would be too large even on an idle node. */
  public boolean isTooLarge() {
    Matcher pressure = PRESSURE.matcher(reason);
    return status == 413
        || (status == 429 && reason.contains("exceeds the maximum allowed operation size"))
        || (status == 429
            && pressure.find()
            && Long.parseLong(pressure.group(1)) > Long.parseLong(pressure.group(2)));
  }

  public boolean isMissingIndex() {
    return type.equals("index_not_found_exception");
  }

  /** The {@code _version} that an external version lost to, or 0 if that is not what happened. */
  public long currentVersion() {
    Matcher version = CURRENT_VERSION.matcher(reason);
    return version.find() ? Long.parseLong(version.group(1)) : 0;
  }

  /** Classifies this failure, for a document of that index. */
  public CdcException toFailure(String index) {
    String what = "%s answered %d %s for index %s".formatted(product, status, type, index);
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
      return new SetupException(product + " refused the login (401). " + product.loginAdvice());
    } else if (status == 403) {
      return new SetupException(
          what
              + (reason.isEmpty()
                  ? ". " + product.loginAdvice()
                  : ". Grant the missing privilege: " + reason));
    } else if (reason.startsWith("pipeline with id [")) {
      return new SetupException(what + ": " + reason + ". Create the ingest pipeline");
    } else if (type.equals("routing_missing_exception")) {
      return new SetupException(what + ". The index requires routing: set it on the sink");
    }
    Matcher field = FIELD.matcher(reason);
    if (!field.find()) {
      return new BadChangeException(what, reason);
    } else if (field.group(1).equals(Mapping.OWN_FIELD) && type.startsWith("strict")) {
      return needsGuardMapping(index);
    }
    String fix =
        type.startsWith("strict")
            ? "is not in its strict mapping. Add it there, or drop the column"
            : "does not fit its mapping. If that is JSON whose shape varies by row, list it as unindexed for a new index";
    return new BadChangeException("%s: column %s %s".formatted(what, field.group(1), fix), reason);
  }

  /** As {@link #toFailure}, for a call that holds no document, so that its reason can be shown. */
  public CdcException toSetupFailure(String index) {
    CdcException failure = toFailure(index);
    return failure instanceof BadChangeException
        ? new SetupException("%s refused to set up index %s: %s".formatted(product, index, reason))
        : failure;
  }

  public static SetupException needsGuardMapping(String index) {
    return new SetupException(
        "index %s has a strict mapping with no place for the guard. Add this line to its properties: \"%s\": {\"type\": \"object\", \"enabled\": false}"
            .formatted(index, Mapping.OWN_FIELD));
  }
}
