package io.cdcsink.documents;

import io.cdcsink.documents.internal.store.FileStore;
import io.cdcsink.documents.internal.store.PostgresStore;
import io.cdcsink.documents.internal.store.Store;
import io.cdcsink.postgres.internal.PostgresUrl;
import java.nio.file.Path;
import java.util.function.Function;

/** Where the rows that documents are made of are kept. Immutable. Making one does no I/O. */
public final class DocumentState {
  final Function<String, Store> storeOfPipeline;

  private DocumentState(Function<String, Store> storeOfPipeline) {
    this.storeOfPipeline = storeOfPipeline;
  }

  /** An embedded SQLite file, for a pipeline that runs as one instance. */
  public static DocumentState file(Path path) {
    return new DocumentState(pipeline -> new FileStore(path));
  }

  /**
   * The table cdcsink.document_state, for several instances. It needs the module postgres-client,
   * which sink-postgres brings.
   *
   * @param url {@code postgresql://user:password@host:port/database}, with parameters such as
   *     {@code sslmode} and {@code sslrootcert}
   * @throws IllegalArgumentException if the URL is malformed
   */
  public static DocumentState postgres(String url) {
    return new DocumentState(PostgresStore.at(PostgresUrl.parse(url)));
  }
}
