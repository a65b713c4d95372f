package io.cdcsink.cli.internal.init;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.cdcsink.database.internal.outline.Outline;
import io.cdcsink.internal.shared.Urls;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A URL as the user typed it, with variables in place of its secrets. No message quotes it. */
final class ServerUrl {
  private static final Pattern SYNTAX =
      Pattern.compile(
          "(?<scheme>[A-Za-z][\\w+:-]*)://(?:(?<user>[^:/?]*?)(?::(?<password>[^/?]*))?@)?"
              + "(?<host>[\\w.,:\\[\\]-]+)(?<path>/[^?@]*)?(?:\\?(?<query>.*))?");
  private static final Pattern SECRET = Pattern.compile("(?i)\\w*(password|secret|token|api_?key)");

  final String scheme;
  final String host;
  private final String typed;
  private final String prefix;
  private final String path;
  private final List<String> parameters = new ArrayList<>();
  private final List<String> variables = new ArrayList<>();
  private String user;
  private @Nullable String password;

  /** A URL with no password takes that of the environment's PREFIX_PASSWORD, if there is one. */
  ServerUrl(String url, String prefix, Map<String, String> environment) {
    Matcher parts = SYNTAX.matcher(url.strip());
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "Write each URL as scheme://user:password@host:port/path, with any / ? @ or % inside a"
              + " part percent-encoded");
    }
    typed = url.strip();
    this.prefix = prefix.toUpperCase(Locale.ROOT).replaceAll("\\W", "_") + "_";
    scheme = parts.group("scheme").toLowerCase(Locale.ROOT);
    host = parts.group("host");
    path = requireNonNullElse(parts.group("path"), "");
    user = requireNonNullElse(parts.group("user"), "");
    String encoded = parts.group("password");
    if (encoded == null && !user.isEmpty() && scheme.startsWith("redis")) {
      encoded = user; // Redis takes a lone word before the @ for the password.
      user = "";
    }
    for (String pair : requireNonNullElse(parts.group("query"), "").split("&", -1)) {
      String[] sides = pair.split("=", 2);
      if (sides.length == 2 && sides[0].equalsIgnoreCase("password")) {
        encoded = sides[1];
      } else if (SECRET.matcher(sides[0]).matches()) {
        parameters.add(sides[0] + "=" + variable(sides[0]));
      } else if (!pair.isEmpty()) {
        parameters.add(pair);
      }
    }
    password =
        encoded == null || encoded.isEmpty()
            ? environment.get(this.prefix + "PASSWORD")
            : Urls.percentDecode(encoded, "given");
    if (password != null) {
      variables.add(0, this.prefix + "PASSWORD");
    }
  }

  private String variable(String name) {
    variables.add(prefix + name.toUpperCase(Locale.ROOT));
    return "${" + variables.get(variables.size() - 1) + "}";
  }

  /** Those that {@link #keys} uses. */
  List<String> variables() {
    return variables;
  }

  boolean hasLogin() {
    return !user.isEmpty() || password != null;
  }

  /** Connects to the database, and blocks. */
  Outline outline() {
    return Outline.read(typed, password);
  }

  /** The value of an Authorization header, if there is a password. */
  Optional<String> basicLogin() {
    return Optional.ofNullable(password)
        .map(secret -> (Urls.percentDecode(user, "given") + ":" + secret).getBytes(UTF_8))
        .map(login -> "Basic " + Base64.getEncoder().encodeToString(login));
  }

  /** With neither user nor parameters. */
  String address() {
    return scheme + "://" + host + path;
  }

  /** As psql takes it, in a shell's quotes. */
  String forPsql() {
    return "'postgresql://%s%s%s'"
        .formatted(user.isEmpty() ? "" : user + "@", host, path.replace("'", "%27"));
  }

  /** The lines for {@code url}, {@code username} and {@code password}. */
  List<String> keys(String indent) {
    boolean hasUsername = password != null && !user.isEmpty();
    String url =
        "%s://%s%s%s%s"
            .formatted(
                scheme,
                hasUsername || user.isEmpty() ? "" : user + "@",
                host,
                path,
                parameters.isEmpty() ? "" : "?" + String.join("&", parameters));
    List<String> lines = new ArrayList<>(List.of(indent + "url: " + YamlText.quoted(url)));
    if (hasUsername) {
      lines.add(indent + "username: " + YamlText.scalar(Urls.percentDecode(user, "given")));
    }
    if (password != null) {
      lines.add(indent + "password: ${" + prefix + "PASSWORD}");
    }
    return lines;
  }
}
