package io.cdcsink.internal.decode.envelope;

import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import java.math.BigInteger;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** An ENUM's or a SET's labels. The binlog holds a label's number, or one bit for each label. */
record MysqlLabels(boolean isSet, List<String> labels) {
  private static final Pattern QUOTED = Pattern.compile("'((?:[^'\\\\]++|''|\\\\.)*+)'");
  private static final Pattern ESCAPE = Pattern.compile("''|\\\\.");
  private static final Pattern NUMBER = Pattern.compile("-?\\d{1,20}");

  /** From a type such as {@code enum('open','closed')}. */
  static MysqlLabels of(boolean isSet, String type) {
    return new MysqlLabels(
        isSet, QUOTED.matcher(type).results().map(label -> unescape(label.group(1))).toList());
  }

  private static String unescape(String label) {
    return ESCAPE
        .matcher(label)
        .replaceAll(
            escape ->
                switch (escape.group().charAt(1)) {
                  case 'n' -> "\n";
                  case 'r' -> "\r";
                  case '0' -> "\0";
                  default -> "\\" + escape.group().charAt(1);
                });
  }

  /** The value as MySQL shows it. */
  String spell(String column, String value) {
    if (!NUMBER.matcher(value).matches()) {
      return value; // some producers send the labels
    }
    if (labels.isEmpty()) {
      throw new SetupException(
          ("Column %s is an ENUM or a SET that is sent as a number, and mysqlType lacks its labels."
                  + " Add content-compatible=true to TiCDC's sink URI, or have Canal read the table's"
                  + " definition, and send the changes again.")
              .formatted(column));
    }
    long number = new BigInteger(value).longValue(); // a SET's 64th label makes it negative
    if (isSet && Long.SIZE - Long.numberOfLeadingZeros(number) <= labels.size()) {
      return IntStream.range(0, Math.min(labels.size(), Long.SIZE))
          .filter(bit -> ((number >>> bit) & 1) != 0)
          .mapToObj(labels::get)
          .collect(Collectors.joining(","));
    }
    if (!isSet && number >= 0 && number <= labels.size()) {
      return number == 0 ? "" : labels.get((int) number - 1);
    }
    throw new BadChangeException(
        "column " + column + " holds a number for which mysqlType has no label");
  }
}
