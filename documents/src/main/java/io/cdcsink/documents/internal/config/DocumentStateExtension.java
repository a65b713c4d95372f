package io.cdcsink.documents.internal.config;

import static io.cdcsink.config.ConfigType.Scalar.PATH;
import static io.cdcsink.config.ConfigType.Scalar.SIZE;
import static io.cdcsink.config.ConfigType.Scalar.TEXT;
import static io.cdcsink.config.ConfigType.either;
import static io.cdcsink.config.ConfigType.sectionOf;

import io.cdcsink.CdcPipeline;
import io.cdcsink.config.ConfigKey;
import io.cdcsink.config.PipelineExtension;
import io.cdcsink.config.Setting;
import io.cdcsink.config.internal.ConnectionKeys;
import io.cdcsink.documents.internal.definition.Limits;
import io.cdcsink.documents.internal.store.FileStore;
import io.cdcsink.documents.internal.store.PostgresStore;
import io.cdcsink.documents.internal.store.Store;
import io.cdcsink.postgres.internal.Endpoint;
import io.cdcsink.postgres.internal.PostgresUrl;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The top-level key {@code documentState}, which {@link DocumentsExtension} reads. */
public final class DocumentStateExtension implements PipelineExtension {
  private static final ConfigKey KEY =
      new ConfigKey(
          "documentState",
          sectionOf(
              new ConfigKey(
                  "file", PATH, "An embedded file, for one instance. Default: NAME-documents.db."),
              new ConfigKey(
                  "postgres",
                  either(TEXT, sectionOf(ConnectionKeys.ALL)),
                  "A database, for several instances."),
              new ConfigKey("maxDocumentBytes", SIZE, "A larger document is a dead letter.")),
          "Where the rows that documents are made of are kept.");

  @Override
  public ConfigKey key() {
    return KEY;
  }

  @Override
  public void configure(Setting settings, CdcPipeline.Builder pipeline) {
    if (settings.root().optional("documents").isEmpty()) {
      throw settings.error("documentState has no use without documents");
    }
  }

  private static Optional<Setting> optional(Setting documents, String key) {
    return documents.root().optional(KEY.name()).flatMap(state -> state.section().optional(key));
  }

  static Limits limits(Setting documents) {
    return optional(documents, "maxDocumentBytes")
        .map(size -> size.check(() -> Limits.DEFAULT.withDocumentBytes(size.size())))
        .orElse(Limits.DEFAULT);
  }

  static Function<String, Store> store(Setting documents) {
    if (optional(documents, "file").isEmpty() && optional(documents, "postgres").isEmpty()) {
      return FileStore.in(documents.folder());
    }
    Setting store =
        documents.root().required(KEY.name()).section().oneOf(List.of("file", "postgres"));
    if (store.name().equals("file")) {
      Path path = store.path();
      return pipeline -> new FileStore(path);
    }
    return Postgres.store(store);
  }

  /** A class of its own, so that the client is needed only where it is used. */
  private static final class Postgres {
    static Function<String, Store> store(Setting settings) {
      return PostgresStore.at(
          settings.isSection()
              ? ConnectionKeys.<Endpoint>read(
                  settings.section(),
                  PostgresUrl::parse,
                  Endpoint::withCredentials,
                  Endpoint::withPassword,
                  Endpoint::withCaCertificate)
              : settings.as(PostgresUrl::parse));
    }
  }
}
