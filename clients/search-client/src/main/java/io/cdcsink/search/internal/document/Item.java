package io.cdcsink.search.internal.document;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.cdcsink.change.Row;
import io.cdcsink.search.internal.guard.Documents.Revision;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One item in the response to {@code mget} or {@code bulk}, with the members that the sink uses.
 */
final class Item {
  static final Map<String, String> MGET_FILTER =
      Map.of(
          "filter_path",
          "docs.found,docs._seq_no,docs._primary_term,docs._version,docs._source,docs.error");
  static final Map<String, String> BULK_FILTER =
      Map.of("filter_path", "items.*.status,items.*._seq_no,items.*._primary_term,items.*.error");

  private static final JsonFactory JSON = new JsonFactory();

  int status;
  boolean found;
  long seqNo = -1;
  long primaryTerm = -1;
  long version;
  Row source = Row.empty();
  @Nullable Row error;

  /** The items of a response whose only member is an array, as the filters above leave it. */
  static List<Item> parseAll(byte[] response) throws IOException {
    List<Item> items = new ArrayList<>();
    try (JsonParser json = JSON.createParser(response)) {
      json.nextToken();
      if (json.nextFieldName() != null && json.nextToken() == JsonToken.START_ARRAY) {
        while (json.nextToken() == JsonToken.START_OBJECT) {
          var item = new Item();
          item.read(json, response);
          items.add(item);
        }
      }
    }
    return items;
  }

  private void read(JsonParser json, byte[] response) throws IOException {
    for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
      JsonToken value = json.nextToken();
      switch (name) {
        case "index", "create", "delete" -> read(json, response);
        case "status" -> status = json.getIntValue();
        case "found" -> found = value == JsonToken.VALUE_TRUE;
        case "_seq_no" -> seqNo = json.getLongValue();
        case "_primary_term" -> primaryTerm = json.getLongValue();
        case "_version" -> version = json.getLongValue();
        case "_source" -> source = object(json, response);
        case "error" -> error = object(json, response);
        default -> json.skipChildren();
      }
    }
  }

  /** Parsed from its own bytes, so that every digit is kept. */
  private static Row object(JsonParser json, byte[] response) throws IOException {
    int start = (int) json.currentTokenLocation().getByteOffset();
    int end = (int) json.skipChildren().currentTokenLocation().getByteOffset() + 1;
    return Row.fromJson(new String(response, start, end - start, UTF_8));
  }

  Revision revision() {
    return new Revision(seqNo, primaryTerm);
  }
}
