package io.cdcsink.postgres.internal;

import static java.util.Objects.requireNonNull;

import io.r2dbc.spi.ConnectionFactory;
import java.nio.file.Path;

/** Where connections come from. Its {@code toString} names it in messages, with no secret. */
public interface Endpoint {

  /** May read certificates from disk, so it blocks. */
  ConnectionFactory connections();

  default Endpoint withPassword(String password) {
    throw new IllegalArgumentException("Set the password in your ConnectionFactory");
  }

  default Endpoint withCredentials(String username, String password) {
    throw new IllegalArgumentException("Set the credentials in your ConnectionFactory");
  }

  default Endpoint withCaCertificate(Path pem) {
    throw new IllegalArgumentException("Set up TLS in your ConnectionFactory");
  }

  static Endpoint of(ConnectionFactory connections) {
    requireNonNull(connections);
    return new Endpoint() {
      @Override
      public ConnectionFactory connections() {
        return connections;
      }

      @Override
      public String toString() {
        return "PostgreSQL";
      }
    };
  }
}
