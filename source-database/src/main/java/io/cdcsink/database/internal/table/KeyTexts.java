package io.cdcsink.database.internal.table;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Key;
import io.cdcsink.change.Row;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;

/** Undoes the stream's encoding of a key's values. */
final class KeyTexts {
  private static final Pattern WHOLE_NUMBER = Pattern.compile("-?\\d+");

  private KeyTexts() {}

  /** The text of each of a key's columns. */
  static List<String> split(Key key, List<String> columns) {
    if (key.columns().columns().containsAll(columns)) {
      return columns.stream().map(name -> requireNonNull(key.columns().text(name))).toList();
    } else if (columns.size() == 1) {
      return List.of(key.id());
    }
    List<String> parts = new ArrayList<>();
    var part = new StringBuilder();
    String id = key.id();
    for (int i = 0; i <= id.length(); i++) {
      if (i == id.length() || id.charAt(i) == ':') {
        parts.add(part.toString());
        part.setLength(0);
      } else {
        part.append(id.charAt(id.charAt(i) == '\\' && i + 1 < id.length() ? ++i : i));
      }
    }
    if (parts.size() != columns.size()) {
      throw new UnreadableKey();
    }
    return parts;
  }

  /** As SQL spells the value. {@code isDecoded} is false if the pipeline knows no type for it. */
  static String spelledOut(String text, Schema schema, boolean isDecoded) {
    String type = requireNonNullElse(schema.name(), "").replaceAll(".*\\.", "");
    if (type.equals("VariableScaleDecimal") && text.startsWith("{")) {
      Row struct = Row.fromJson(text);
      return decimal(String.valueOf(struct.text("value")), String.valueOf(struct.text("scale")));
    } else if (type.equals("Decimal") && !isDecoded) {
      return decimal(text, requireNonNull(schema.parameters().get(Decimal.SCALE_FIELD)));
    } else if (!WHOLE_NUMBER.matcher(text).matches()) {
      return text;
    }
    ChronoUnit unit =
        type.startsWith("Micro")
            ? ChronoUnit.MICROS
            : type.startsWith("Nano") ? ChronoUnit.NANOS : ChronoUnit.MILLIS;
    return switch (type.replaceFirst("Micro|Nano", "")) {
      case "Date" -> LocalDate.ofEpochDay(Long.parseLong(text)).toString();
      case "Time" -> LocalTime.MIDNIGHT.plus(Long.parseLong(text), unit).toString();
      case "Timestamp" ->
          LocalDate.EPOCH.atStartOfDay().plus(Long.parseLong(text), unit).toString();
      case "Duration" -> Duration.of(Long.parseLong(text), unit).toString();
      default -> text;
    };
  }

  /** {@code mode} is the connector's binary.handling.mode, or empty once the bytes are decoded. */
  static String hex(String text, String mode) {
    return switch (mode.toLowerCase(Locale.ROOT)) {
      case "hex" -> text;
      case "base64-url-safe" -> HexFormat.of().formatHex(Base64.getUrlDecoder().decode(text));
      default -> HexFormat.of().formatHex(Base64.getDecoder().decode(text));
    };
  }

  private static String decimal(String base64, String scale) {
    var unscaled = new BigInteger(Base64.getDecoder().decode(base64));
    return new BigDecimal(unscaled, Integer.parseInt(scale)).toPlainString();
  }
}
