package io.cdcsink.cli.internal.status;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.config.Section;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a run serves its metrics, health and status page. */
public sealed interface ListenAddress {
  String LOOPBACK = "127.0.0.1";

  /** Nothing is served. */
  record Off() implements ListenAddress {}

  /** On loopback, at the usual port or, if another run has that, at any free one. */
  record Default() implements ListenAddress {}

  /** This address, with no fallback. An IPv6 host is in brackets, and port 0 is any free one. */
  record Exactly(String host, int port) implements ListenAddress {
    @Override
    public String toString() {
      return host + ":" + port;
    }
  }

  /** The address under a pipeline file's {@code listen}. */
  static ListenAddress in(Section file) {
    return file.optional("listen")
        .map(listen -> listen.as(ListenAddress::parse))
        .orElse(new Default());
  }

  /** Reads "9464", "host:9464", "[::1]:9464" or "off". */
  static ListenAddress parse(String text) {
    String address = text.strip().toLowerCase(Locale.ROOT);
    if (address.equals("off") || address.equals("false")) {
      return new Off();
    }
    Matcher parts =
        Pattern.compile("(?:(?:http://)?([\\w.-]+|\\[[0-9a-f:.]+]):)?(\\d{1,5})/?")
            .matcher(address);
    if (!parts.matches() || Integer.parseInt(parts.group(2)) > 65_535) {
      throw new IllegalArgumentException(
          "give a port up to 65535 (9464, for this machine alone), a host and a port"
              + " (0.0.0.0:9464, for every network), or off");
    }
    return new Exactly(
        requireNonNullElse(parts.group(1), LOOPBACK), Integer.parseInt(parts.group(2)));
  }
}
