package io.cdcsink.documents;

import io.cdcsink.documents.internal.definition.Definition;
import io.cdcsink.documents.internal.definition.Limits;
import io.cdcsink.documents.internal.definition.Shape;
import io.cdcsink.documents.internal.stage.DocumentsStage;
import io.cdcsink.documents.internal.store.FileStore;
import io.cdcsink.documents.internal.store.Store;
import io.cdcsink.stage.DocumentStage;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Builds a pipeline's documents.
 *
 * <pre>{@code
 * Document orders = Document.of("order_search", "orders")
 *     .with("customer", Join.one("customers").on("customer_id", "id"))
 *     .with("lines", Join.many("order_items").on("id", "order_id"));
 * CdcPipeline.from(source).documents(Documents.builder().add(orders).build()).to(sink);
 * }</pre>
 *
 * <p>Not thread-safe.
 */
public final class Documents {
  private final List<Shape> documents = new ArrayList<>();
  private Function<String, Store> store = FileStore.in(Path.of(""));
  private Limits limits = Limits.DEFAULT;

  private Documents() {}

  /** A builder with no document so far. */
  public static Documents builder() {
    return new Documents();
  }

  /** Adds a kind of document. A table can be in several, and several times in one. */
  public Documents add(Document document) {
    documents.add(document.shape);
    return this;
  }

  /** Default: the file NAME-documents.db in the working directory, by the pipeline's name. */
  public Documents state(DocumentState state) {
    store = state.storeOfPipeline;
    return this;
  }

  /**
   * A document whose rows take more than this as JSON is a dead letter. Each row counts as at least
   * 128 bytes. Default 4 MiB.
   */
  public Documents maxDocumentBytes(long bytes) {
    limits = limits.withDocumentBytes(bytes);
    return this;
  }

  /**
   * For {@code CdcPipeline.Builder.documents}.
   *
   * @throws IllegalArgumentException if the definitions do not fit together
   */
  public DocumentStage build() {
    return DocumentsStage.factory(new Definition(documents), store, limits);
  }
}
