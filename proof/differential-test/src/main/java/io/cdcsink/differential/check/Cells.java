package io.cdcsink.differential.check;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.cdcsink.differential.schema.Kind;
import io.cdcsink.differential.schema.SqlType;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A cell is null, a value in its one spelling, or an array of cells. So equal cells are equal. */
final class Cells {
  private Cells() {}

  /** From the text that a database wrote. */
  static JsonNode ofSql(SqlType type, @Nullable String text) {
    if (text == null) {
      return NullNode.instance;
    }
    JsonNode parts =
        type.isArray()
            ? Literals.array(text, type.sql().startsWith("box") ? ';' : ',')
            : new TextNode(text);
    return each(
        parts,
        Integer.MAX_VALUE,
        part -> new TextNode(Spellings.ofSql(type.kind(), part.asText())));
  }

  /** From a field of a document. A value of the wrong form equals no cell of the source. */
  static JsonNode ofJson(SqlType type, JsonNode field) {
    int dimensions = type.sql().split("\\[", -1).length - 1;
    try {
      return each(field, dimensions, value -> new TextNode(Spellings.ofJson(type.kind(), value)));
    } catch (RuntimeException wrongForm) {
      return Json.object().set("unreadable", field);
    }
  }

  /**
   * The cell, less what a document cannot show: JSON's null is null, and shapes have many forms.
   */
  static JsonNode inDocument(SqlType type, JsonNode cell) {
    return each(
        cell,
        Integer.MAX_VALUE,
        value -> {
          if (type.kind() == Kind.JSON && value.asText().equals("null")) {
            return NullNode.instance;
          }
          return type.kind() == Kind.SHAPE
              ? new TextNode(Shapes.coordinates(new TextNode(value.asText())))
              : value;
        });
  }

  private static JsonNode each(JsonNode node, int depth, UnaryOperator<JsonNode> spelling) {
    if (node.isNull() || node.isMissingNode()) {
      return NullNode.instance;
    }
    if (depth == 0 || !node.isArray()) {
      return spelling.apply(node);
    }
    ArrayNode cells = Json.array();
    node.forEach(element -> cells.add(each(element, depth - 1, spelling)));
    return cells;
  }
}
