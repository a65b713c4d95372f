package io.cdcsink.documents.internal.stage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.Change;
import io.cdcsink.change.Header;
import io.cdcsink.change.Operation;
import io.cdcsink.documents.internal.render.Renderer;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.format.Format;
import io.cdcsink.source.SourceRecord;
import java.util.List;

/**
 * A document on its way through the engine. It carries its change whole, so no type is lost, and
 * has no bytes but its key, so a dead letter holds no row.
 */
final class DocumentRecord extends SourceRecord {
  static final Format FORMAT =
      (topic, state) -> record -> List.of(((DocumentRecord) record).change);

  private static final String FAILURE = "cdcsink.failure";
  private static final String DOCUMENT = "cdcsink.document";
  private static final List<Header> HEADERS = List.of(Header.of(DOCUMENT, "1"));

  private final Change change;

  DocumentRecord(Renderer.Rendered document) {
    super(
        document.change().table().name(),
        document.offset(),
        document.change().key().id().getBytes(UTF_8),
        null,
        HEADERS);
    String failure = document.failure();
    change =
        failure == null
            ? document.change()
            : document.change().toBuilder().headers(List.of(Header.of(FAILURE, failure))).build();
  }

  /** As a row of a table that a tool reads. */
  static Change asRow(Renderer.Rendered document) {
    return new DocumentRecord(document).change.toBuilder().operation(Operation.SNAPSHOT).build();
  }

  /** The step that makes a dead letter of a document that could not be rendered. */
  static Change unlessFailed(Change change) {
    String failure = Header.find(change.headers(), FAILURE);
    if (failure != null) {
      throw new BadChangeException(failure);
    }
    return change;
  }

  static boolean isDocument(SourceRecord record) {
    return Header.find(record.headers(), DOCUMENT) != null;
  }
}
