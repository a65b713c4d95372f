package io.cdcsink.database.internal;

import io.cdcsink.database.internal.mysql.MysqlUrl;
import io.cdcsink.database.internal.postgres.PostgresAddress;
import io.cdcsink.database.internal.server.Address;
import io.cdcsink.postgres.internal.PostgresUrl;

/** Reads a database's URL. */
public final class Addresses {
  private Addresses() {}

  public static Address parse(String url) {
    return MysqlUrl.isOne(url) ? MysqlUrl.parse(url) : new PostgresAddress(PostgresUrl.parse(url));
  }
}
