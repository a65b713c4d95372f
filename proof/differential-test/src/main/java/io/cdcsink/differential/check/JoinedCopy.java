package io.cdcsink.differential.check;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cdcsink.differential.database.SourceDatabase;
import io.cdcsink.differential.schema.Column;
import io.cdcsink.differential.schema.Table;
import io.cdcsink.documents.Document;
import io.cdcsink.documents.DocumentState;
import io.cdcsink.documents.Documents;
import io.cdcsink.documents.Join;
import io.cdcsink.stage.DocumentStage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import redis.clients.jedis.Jedis;

/**
 * Joined documents in Redis: each row of the first table, with the last table's rows of the same
 * link. With one table, that is a self-join.
 */
public final class JoinedCopy implements Copy {
  private static final String NAME = "joined";
  private static final String FIELD = "linked";
  private static final int TIMEOUT_MILLIS = 60_000;

  private final SourceDatabase source;
  private final Table root;
  private final Table child;
  private final Jedis redis;
  private final String prefix;
  private final Path state;

  public JoinedCopy(SourceDatabase source, List<Table> tables, String url, String prefix) {
    this.source = source;
    this.prefix = prefix;
    root = tables.get(0);
    child = tables.get(tables.size() - 1);
    redis = new Jedis(URI.create(url), TIMEOUT_MILLIS);
    state = Path.of(System.getProperty("java.io.tmpdir"), prefix + "documents.db");
  }

  public DocumentStage documents() {
    String link = Column.LINK.name();
    return Documents.builder()
        .add(Document.of(NAME, root.name()).with(FIELD, Join.many(child.name()).on(link, link)))
        .state(DocumentState.file(state))
        .build();
  }

  @Override
  public void check(Table table, List<JsonNode> rows, Findings findings) {
    if (!table.equals(root)) {
      return;
    }
    List<JsonNode> roots = new ArrayList<>();
    for (String key : redis.keys(prefix + NAME + ":*")) {
      ObjectNode document = (ObjectNode) Json.parse(redis.get(key));
      List<JsonNode> children = new ArrayList<>();
      document.remove(FIELD).forEach(row -> children.add(Rows.ofDocument(child, row)));
      findings.compare(
          "array of",
          child,
          inDocument(child, joinInSql(document.path("revision").asInt())),
          children);
      roots.add(Rows.ofDocument(root, document));
    }
    findings.compare("document of", root, inDocument(root, rows), roots);
  }

  /** No two rows of a table have the same revision. */
  private List<JsonNode> joinInSql(int rootRevision) {
    String join =
        "(SELECT c.* FROM %s r JOIN %s c ON c.link = r.link WHERE r.revision = %d) AS matches"
            .formatted(source.quote(root.name()), source.quote(child.name()), rootRevision);
    return Rows.select(source.session(), child, join, source::asText);
  }

  private static List<JsonNode> inDocument(Table table, List<JsonNode> rows) {
    return rows.stream().map(row -> Rows.inDocument(table, row)).toList();
  }

  /** The documents go with the seed's other keys. */
  @Override
  public void close() {
    try (redis) {
      Files.deleteIfExists(state);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
