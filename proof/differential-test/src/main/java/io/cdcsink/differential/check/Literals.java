package io.cdcsink.differential.check;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the text of PostgreSQL's arrays and hstores. */
final class Literals {
  private static final String QUOTED = "\"(?:[^\"\\\\]++|\\\\.)*+\"";
  private static final Pattern PAIR = Pattern.compile("(" + QUOTED + ")=>(" + QUOTED + "|NULL)");

  private Literals() {}

  static JsonNode array(String text, char delimiter) {
    Deque<ArrayNode> open = new ArrayDeque<>();
    open.push(Json.array());
    Matcher token = Pattern.compile("[{}]|" + QUOTED + "|[^{}" + delimiter + "]+").matcher(text);
    while (token.find()) {
      switch (token.group()) {
        case "{" -> open.push(open.getFirst().addArray());
        case "}" -> open.pop();
        default -> open.getFirst().add(unquote(token.group()));
      }
    }
    return open.getFirst().get(0);
  }

  static JsonNode hstore(String text) {
    ObjectNode pairs = Json.object();
    PAIR.matcher(text)
        .results()
        .forEach(pair -> pairs.put(unquote(pair.group(1)), unquote(pair.group(2))));
    return pairs;
  }

  private static @Nullable String unquote(String token) {
    if (token.startsWith("\"")) {
      return token.substring(1, token.length() - 1).replaceAll("\\\\(.)", "$1");
    }
    return token.equals("NULL") ? null : token;
  }
}
