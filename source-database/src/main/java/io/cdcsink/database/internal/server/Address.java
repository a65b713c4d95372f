package io.cdcsink.database.internal.server;

import io.cdcsink.failure.CdcException;
import java.nio.file.Path;
import java.sql.SQLException;

/** Where a database is, and how to log in. Its text holds no secret. Immutable. */
public interface Address {
  Address withCredentials(String username, String password);

  Address withPassword(String password);

  Address withCaCertificate(Path pem);

  /** Blocks. */
  Server connect(Connector connector) throws SQLException;

  /** Sorts an error into an outage or a wrong set-up, with a message that quotes no row. */
  CdcException classify(SQLException error);
}
