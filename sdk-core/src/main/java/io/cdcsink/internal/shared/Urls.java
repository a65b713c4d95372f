package io.cdcsink.internal.shared;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;

/** Reads the parts of a server's URL. */
public final class Urls {
  private Urls() {}

  /**
   * Decodes percent escapes. A plus sign stays as it is.
   *
   * @param server names the URL in the error, as in "PostgreSQL"
   */
  @SuppressWarnings("UnusedException") // the cause quotes the text, which may be a password
  public static String percentDecode(String text, String server) {
    try {
      return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("The " + server + " URL has a stray %. Write it as %25");
    }
  }
}
