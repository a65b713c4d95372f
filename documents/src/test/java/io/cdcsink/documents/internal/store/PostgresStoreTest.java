package io.cdcsink.documents.internal.store;

import io.cdcsink.postgres.internal.PostgresUrl;
import io.cdcsink.testkit.server.PostgresServer;

class PostgresStoreTest extends StoreContract {
  private final String url = PostgresServer.shared().newDatabase().url();

  @Override
  Store connect() {
    return PostgresStore.at(PostgresUrl.parse(url)).apply("shop");
  }
}
