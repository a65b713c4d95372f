package io.cdcsink.shape;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.Change;
import io.cdcsink.change.Row;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.shape.Redacting;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.List;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** See {@link Mappings#redact}. A token is the first 128 bits of the value's HMAC, in hex. */
final class Redaction implements Redacting {
  private static final String ALGORITHM = "HmacSHA256";
  private static final int MIN_SECRET_LENGTH = 16;
  private static final int TOKEN_BYTES = 16;

  private final Mac mac;
  private final List<String> columns;

  Redaction(String secret, List<String> columns) {
    if (secret.length() < MIN_SECRET_LENGTH) {
      throw new IllegalArgumentException(
          "A redaction secret needs at least " + MIN_SECRET_LENGTH + " characters");
    }
    this.columns = columns;
    try {
      mac = Mac.getInstance(ALGORITHM);
      mac.init(new SecretKeySpec(secret.getBytes(UTF_8), ALGORITHM));
    } catch (GeneralSecurityException e) {
      throw new AssertionError("Every JVM has " + ALGORITHM, e);
    }
  }

  @Override
  public Change apply(Change change) {
    for (String column : columns) {
      if (change.key().columns().has(column)) {
        throw new SetupException(
            "Column %s is in the key of %s, so redacting it would leave it readable in the row's id. Declare another key."
                .formatted(column, change.table()));
      }
    }
    return change.mapColumns(this::redact);
  }

  private Row redact(Row row) {
    Row redacted = row;
    for (String column : columns) {
      String text = row.text(column);
      redacted = text == null ? redacted : redacted.with(column, token(text));
    }
    return redacted;
  }

  private synchronized String token(String text) {
    return HexFormat.of().formatHex(mac.doFinal(text.getBytes(UTF_8)), 0, TOKEN_BYTES);
  }
}
