package io.cdcsink.internal.revision;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.internal.shared.Sha256;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.Map;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/** Digests that are just long enough to tell one value of a setting from the next. */
public final class Hashes {
  private static final int LENGTH = 6;
  private static final int ROUNDS = 200_000;
  private static final byte[] SALT = "cdcsink checkpoint".getBytes(UTF_8);

  // A pipeline usually gives one secret to all its tables.
  private static Map.Entry<String, String> lastSecret = Map.entry("", "");

  private Hashes() {}

  static String of(String text) {
    return sha256(text).substring(0, LENGTH);
  }

  /** Slow on purpose, so that a checkpoint is no cheap test for guesses at the secret. */
  public static synchronized String ofSecret(String secret) {
    String id = sha256(secret);
    if (!lastSecret.getKey().equals(id)) {
      try {
        var keys = SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256");
        var stretched =
            keys.generateSecret(new PBEKeySpec(secret.toCharArray(), SALT, ROUNDS, 128));
        lastSecret = Map.entry(id, Base64.getEncoder().encodeToString(stretched.getEncoded()));
      } catch (GeneralSecurityException e) {
        throw new AssertionError("Every JVM has PBKDF2", e);
      }
    }
    return lastSecret.getValue();
  }

  private static String sha256(String text) {
    return Base64.getUrlEncoder().encodeToString(Sha256.of(text));
  }
}
