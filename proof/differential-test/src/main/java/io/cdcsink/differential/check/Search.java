package io.cdcsink.differential.check;

import com.fasterxml.jackson.databind.JsonNode;
import io.cdcsink.differential.schema.Column;
import io.cdcsink.differential.schema.Table;
import java.util.Map;

/**
 * A request to Elasticsearch whose answer is a number, and the bounds that the source sets for it.
 *
 * @param answer where the response has the number, as a JSON pointer
 */
record Search(Column column, String request, String answer, double least, double most) {

  static Search count(Column column, Map<String, ?> query, long least, long most) {
    return new Search(
        column,
        Json.write(Map.of("size", 0, "query", query)),
        "/hits/total/value",
        (double) least,
        (double) most);
  }

  static Search sum(Column column, double sum, double tolerance) {
    Map<String, ?> total = Map.of("total", Map.of("sum", Map.of("field", column.name())));
    return new Search(
        column,
        Json.write(Map.of("size", 0, "aggs", total)),
        "/aggregations/total/value",
        sum - tolerance,
        sum + tolerance);
  }

  void judge(Table table, JsonNode response, Findings findings) {
    JsonNode found = response.at(answer);
    findings.searched(
        table,
        column,
        request,
        found.isNumber() && found.asDouble() >= least && found.asDouble() <= most,
        least == most ? least : least + " to " + most,
        found.isMissingNode() ? response.at("/error/root_cause/0/reason") : found);
  }
}
