package io.cdcsink.internal.decode.record;

import io.cdcsink.change.Key;
import io.cdcsink.change.Schema;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.json.JsonSlice;
import io.cdcsink.internal.json.JsonText;
import io.cdcsink.internal.shared.ByteOrderMark;

/** Reads a record's key: a JSON object of columns, a JSON string, or plain text. */
public final class RecordKeys {
  private RecordKeys() {}

  public static Key read(byte[] bytes, ConnectJson reader) {
    if (bytes.length == 0) {
      return Key.none();
    }
    try {
      return looksLikeJson(bytes) ? fromJson(reader.read(bytes)) : fromText(bytes);
    } catch (BadChangeException e) {
      throw new BadChangeException("the record's key: " + e.getMessage(), e.detail());
    }
  }

  private static boolean looksLikeJson(byte[] bytes) {
    if (bytes[0] == '{') {
      return true;
    }
    int first = Math.min(ByteOrderMark.skip(bytes, 0, bytes.length), bytes.length - 1);
    while (first < bytes.length - 1 && Character.isWhitespace(bytes[first])) {
      first++;
    }
    return bytes[first] == '{' || (bytes[first] == '"' && bytes[bytes.length - 1] == '"');
  }

  private static Key fromJson(ConnectJson.Payload key) {
    JsonSlice json = key.json();
    if (json.isNull()) {
      return Key.none();
    }
    if (!json.isObject()) {
      return Key.ofText(json.text());
    }
    if (YugabyteCells.areIn(json)) {
      json = YugabyteCells.unwrap(json, true);
    }
    Schema schema = key.schemaOf("", JsonRow.CONNECT_UNTYPED);
    long number = json.size() == 1 && !schema.hasEncodedColumns() ? json.smallNumber(0) : -1;
    return Key.of(
        number >= 0 ? new NumberKey(json.name(0), number, schema) : new JsonRow(json, schema));
  }

  private static Key fromText(byte[] bytes) {
    String text = JsonText.utf8(bytes);
    if (text == null || text.indexOf(0) >= 0) {
      throw new BadChangeException("it is neither JSON nor text. Write keys with a JSON converter");
    }
    return Key.ofText(text);
  }
}
