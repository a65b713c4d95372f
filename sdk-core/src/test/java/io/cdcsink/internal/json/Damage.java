package io.cdcsink.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Damages JSON at random. */
public final class Damage {
  private static final byte[] SYNTAX = "{}[]\",:\\ \n-+.eEu0123456789tfn".getBytes(UTF_8);
  private static final Pattern SCALAR =
      Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"|-?[\\d.]+|true|false|null");
  private static final List<String> ODD_VALUES =
      List.of(
          "null",
          "true",
          "0",
          "-1",
          "1.5",
          "1e999999999",
          "1e-999999999",
          "9223372036854775807",
          "18446744073709551615",
          "99999999999999999999999",
          "\"\"",
          "\":\"",
          "\".\"",
          "\"secret\"",
          "\"\\ud800\"",
          "\"{}\"",
          "\"[]\"",
          "[]",
          "[null]",
          "[[]]",
          "[\"secret\"]",
          "{}",
          "{\"value\":\"secret\"}");

  private Damage() {}

  /** Changes, adds or cuts out bytes, which mostly breaks the syntax. */
  public static byte[] bytes(byte[] json, Random random) {
    int at = random.nextInt(json.length + 1);
    int cut = random.nextInt(8) == 0 ? random.nextInt(json.length + 1) : random.nextInt(2);
    int resume = Math.min(json.length, at + cut);
    var out = new ByteArrayOutputStream();
    out.write(json, 0, at);
    if (random.nextBoolean()) {
      out.write(
          random.nextInt(4) == 0 ? random.nextInt(256) : SYNTAX[random.nextInt(SYNTAX.length)]);
    }
    out.write(json, resume, json.length - resume);
    return out.toByteArray();
  }

  /** Puts an odd value in the place of one, which mostly keeps the syntax. */
  public static byte[] value(byte[] json, Random random) {
    String text = new String(json, UTF_8);
    List<MatchResult> scalars = SCALAR.matcher(text).results().toList();
    if (scalars.isEmpty()) {
      return json;
    }
    MatchResult victim = scalars.get(random.nextInt(scalars.size()));
    boolean isName = text.startsWith(":", victim.end());
    String odd = isName ? "\"other\"" : ODD_VALUES.get(random.nextInt(ODD_VALUES.size()));
    return (text.substring(0, victim.start()) + odd + text.substring(victim.end())).getBytes(UTF_8);
  }
}
