package io.cdcsink.shape;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.Change;
import io.cdcsink.change.ColumnType;
import io.cdcsink.change.Row;
import io.cdcsink.change.Schema;
import io.cdcsink.change.Table;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.names.ColumnNames;
import io.cdcsink.internal.names.Redacting;
import io.cdcsink.internal.revision.Hashes;
import io.cdcsink.internal.revision.Rule;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** See {@link Mappings#redact}. A token is the first 128 bits of the value's HMAC, in hex. */
final class Redaction implements ColumnMapping, Redacting {
  private static final String ALGORITHM = "HmacSHA256";
  private static final int MIN_SECRET_LENGTH = 16;
  private static final int TOKEN_BYTES = 16;

  private final Mac mac;
  private final ColumnNames names;
  private final List<String> columns;
  private final String secretDigest;

  Redaction(String secret, ColumnNames names) {
    if (secret.length() < MIN_SECRET_LENGTH) {
      throw new IllegalArgumentException(
          "A redaction secret needs at least " + MIN_SECRET_LENGTH + " characters");
    }
    this.names = names;
    columns = names.columns();
    secretDigest = Hashes.ofSecret(secret);
    try {
      mac = Mac.getInstance(ALGORITHM);
      mac.init(new SecretKeySpec(secret.getBytes(UTF_8), ALGORITHM));
    } catch (GeneralSecurityException e) {
      throw new AssertionError("Every JVM has " + ALGORITHM, e);
    }
  }

  @Override
  public ColumnNames names() {
    return names;
  }

  @Override
  public Change map(Change change) {
    for (String column : columns) {
      if (isInKey(column, change)) {
        throw new SetupException(
            "Column %s is in the key of %s, so redacting it would leave it readable in the row's id. Declare another key."
                .formatted(column, change.table()));
      }
    }
    return Envelopes.without(columns, change.mapColumns(this::redact));
  }

  /**
   * Finds the column in the key by name; or by its text, if the key is plain text or its column has
   * been renamed.
   */
  private boolean isInKey(String column, Change change) {
    Row key = change.key().columns();
    Row row = change.row();
    return key.has(column)
        || (row.get(column) instanceof String text
            && (text.equals(change.key().id()) || key.toMap().containsValue(text))
            && row.columns().stream()
                .noneMatch(other -> !columns.contains(other) && text.equals(row.text(other))));
  }

  @Override
  public Row redactAnswer(Change change, Row answer) {
    Row redacted = answer;
    for (String column : columns) {
      String text = answer.text(column);
      // An answer may repeat the row that it was asked about, which has its tokens already.
      if (text != null && !text.equals(change.row().text(column))) {
        redacted = redacted.with(column, token(text));
      }
    }
    return redacted;
  }

  private Row redact(Row row) {
    Row redacted = row;
    for (String column : columns) {
      String text = row.text(column);
      redacted = text == null ? redacted : withToken(redacted, column, token(text));
    }
    return redacted;
  }

  /** A typed column stays typed, so that a sink can still create it. */
  private static Row withToken(Row row, String column, String token) {
    return row.schema().types().containsKey(column)
        ? Row.of(Map.of(column, token))
            .withTypes(Schema.of(Map.of(column, ColumnType.of(ColumnType.Kind.TEXT))))
            .mergedOver(row)
        : row.with(column, token);
  }

  private synchronized String token(String text) {
    return HexFormat.of().formatHex(mac.doFinal(text.getBytes(UTF_8)), 0, TOKEN_BYTES);
  }

  @Override
  public List<Rule> rulesFor(Table table) {
    return Stream.concat(
            names.bare().stream()
                .map(column -> new Rule("redact", column + " " + secretDigest, column)),
            Stream.of(new Rule("the redaction's secret", secretDigest)))
        .toList();
  }
}
