package io.cdcsink.differential.check;

import com.fasterxml.jackson.databind.JsonNode;
import io.cdcsink.differential.database.SourceDatabase;
import io.cdcsink.differential.schema.Table;
import java.util.List;

/** One seed's copy in one destination. */
public interface Copy extends AutoCloseable {

  /** Notes each way in which the table's copy differs from these rows of the source. */
  void check(Table table, List<JsonNode> source, Findings findings);

  /** Removes the copy. */
  @Override
  void close();

  static Findings checkAll(SourceDatabase source, List<Table> tables, List<Copy> copies) {
    var findings = new Findings();
    for (Table table : tables) {
      List<JsonNode> rows =
          Rows.select(source.session(), table, source.quote(table.name()), source::asText);
      copies.forEach(copy -> copy.check(table, rows, findings));
    }
    return findings;
  }
}
