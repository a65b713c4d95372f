package io.cdcsink.redis.internal.client;

import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisCommandTimeoutException;
import java.io.IOException;
import java.net.ConnectException;
import java.security.cert.CertificateException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import reactor.core.Exceptions;

/**
 * Sorts Lettuce's failures into the engine's kinds. Redis's replies can quote keys and arguments,
 * so they are told in our own words, and never kept as a cause.
 */
public final class RedisFailures {
  private static final int MAX_CAUSES = 32;
  private static final String CHECK_URL =
      "Check that it is up, its address, and whether it needs redis:// or rediss://";
  private static final Pattern COMMAND = Pattern.compile("run the '([a-z|]+)' command");

  // By text, since Redis 6 wraps whatever fails inside a script in a plain ERR.
  private static final List<Reply> SETUP =
      List.of(
          new Reply("^WRONGPASS|^ERR invalid password", "refused the user or password"),
          new Reply(
              "^NOAUTH",
              "needs a password. Give credentials, or for a Sentinel ?sentinelPassword= in the URL"),
          new Reply("^ERR.*AUTH.*without any password", "has no password, yet one was given"),
          new Reply("^DENIED", "is in protected mode. Give it a password"),
          new Reply("^ERR (DB index|SELECT is not allowed)", "has no such database"),
          new Reply(
              "^ERR unknown command", "lacks a command that is needed. See whether it was renamed"),
          new Reply("^MOVED", "is a Cluster. Give its URL, or a RedisClusterClient"),
          new Reply(
              "^(ERR )?CROSSSLOT",
              "has several shards. For a Cluster, give its URL or a RedisClusterClient. Behind a"
                  + " proxy, as in Redis Enterprise, turn on the database's OSS Cluster API, or"
                  + " use a database with one shard"),
          new Reply("^ERR.*cluster support disabled", "is no Cluster. Give a RedisClient"));
  private static final List<Reply> OUTAGES =
      List.of(
          new Reply("\\bOOM\\b", "is out of memory. Raise maxmemory, or free some"),
          new Reply("\\bREADONLY\\b", "is a read-only replica"),
          new Reply("\\bLOADING\\b", "is loading its data"),
          new Reply("\\bMISCONF\\b", "refuses writes, because it cannot save to its disk"),
          new Reply("\\bNOREPLICAS\\b", "refuses writes, because it has too few replicas"),
          new Reply("^BUSY", "is busy with a script"),
          new Reply("^CLUSTERDOWN", "is a Cluster that is down"),
          new Reply("^TRYAGAIN|^ASK", "is moving a slot"),
          new Reply("^ERR max number of clients", "has too many clients"));
  private static final Pattern DENIED =
      Pattern.compile("^NOPERM|ACL failure|user executing the script can't");

  private record Reply(Pattern pattern, String meaning) {
    Reply(String regex, String meaning) {
      this(Pattern.compile(regex), meaning);
    }
  }

  private RedisFailures() {}

  /** Whether the user may not run the command, or the server lacks it. */
  static boolean isDenied(Throwable error) {
    String reply = String.valueOf(error.getMessage());
    return DENIED.matcher(reply).find() || reply.startsWith("ERR");
  }

  /** Whether the user may run the command, but not on one of its keys. */
  public static boolean isKeyDenied(Throwable error) {
    String reply = String.valueOf(error.getMessage());
    return DENIED.matcher(reply).find() && reply.contains("access");
  }

  static Throwable sort(Throwable error, Endpoint endpoint) {
    if (error instanceof CdcException || error instanceof Error) {
      return error;
    }
    String redis = "Redis at " + endpoint;
    List<Throwable> causes = causes(error);
    for (Throwable cause : causes) {
      if (cause instanceof OutOfMemoryError) {
        return cause;
      }
      if (cause instanceof RedisCommandExecutionException) {
        return ofReply(redis, cause);
      }
      if (cause instanceof CertificateException) {
        return new SetupException(
            redis
                + " has a certificate that is not trusted, or is for another host. Give its"
                + " authority as caCertificate, and use the host that it names.");
      }
    }
    return new UnavailableException(redis + " cannot be reached: " + why(causes));
  }

  private static CdcException ofReply(String redis, Throwable error) {
    String reply = String.valueOf(error.getMessage());
    if (isKeyDenied(error)) {
      return new SetupException(
          "%s denies this user a key. Allow the keys that it writes, and ~%s*."
              .formatted(redis, OwnKeys.PREFIX));
    }
    if (DENIED.matcher(reply).find()) {
      Matcher command = COMMAND.matcher(reply);
      return new SetupException(
          "%s denies this user %s. Allow it with ACL SETUSER."
              .formatted(
                  redis,
                  command.find()
                      ? "the command " + command.group(1).toUpperCase(Locale.ROOT)
                      : "a command"));
    }
    for (Reply known : SETUP) {
      if (known.pattern.matcher(reply).find()) {
        return new SetupException(redis + " " + known.meaning + ".");
      }
    }
    String meaning =
        OUTAGES.stream()
            .filter(known -> known.pattern.matcher(reply).find())
            .map(Reply::meaning)
            .findFirst()
            .orElse("answered " + reply.replaceFirst("(?s)[^A-Z].*", "") + ". See its log");
    return new UnavailableException(redis + " " + meaning);
  }

  private static String why(List<Throwable> causes) {
    for (Throwable cause : causes) {
      String message = String.valueOf(cause.getMessage());
      if (cause instanceof TimeoutException || cause instanceof RedisCommandTimeoutException) {
        return "it did not answer in time. " + CHECK_URL;
      }
      if (cause instanceof ConnectException && message.contains("refused")) {
        return "the connection was refused. " + CHECK_URL;
      }
      // The exception quotes in full any bytes that are not a TLS record.
      if (cause instanceof IOException && !(cause instanceof SSLException)) {
        return cause.getClass().getSimpleName() + " (" + message + "). " + CHECK_URL;
      }
      if (cause.getCause() == null && message.contains("using sentinel for masterId")) {
        return "no Sentinel knows a primary of that name";
      }
    }
    Throwable last = causes.get(causes.size() - 1);
    return "the connection failed with " + last.getClass().getName() + ". " + CHECK_URL;
  }

  /**
   * The error's causes and suppressed errors, where Lettuce keeps what each node of a Cluster said.
   */
  private static List<Throwable> causes(Throwable error) {
    List<Throwable> all = new ArrayList<>(List.of(error));
    for (int i = 0; i < all.size() && i < MAX_CAUSES; i++) {
      Stream.concat(Stream.ofNullable(all.get(i).getCause()), Stream.of(all.get(i).getSuppressed()))
          .filter(cause -> !Exceptions.isTraceback(cause))
          .toList()
          .forEach(all::add);
    }
    return all;
  }
}
