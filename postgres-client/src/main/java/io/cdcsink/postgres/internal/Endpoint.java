package io.cdcsink.postgres.internal;

import static java.util.Objects.requireNonNull;

import io.r2dbc.spi.ConnectionFactory;

/** Where connections come from. Its {@code toString} names it in messages, with no secret. */
public interface Endpoint {

  /** May read certificates from disk, so it blocks. */
  ConnectionFactory connections();

  Endpoint withPassword(String password);

  static Endpoint of(ConnectionFactory connections) {
    requireNonNull(connections);
    return new Endpoint() {
      @Override
      public ConnectionFactory connections() {
        return connections;
      }

      @Override
      public Endpoint withPassword(String password) {
        throw new IllegalArgumentException("Set the password in your ConnectionFactory");
      }

      @Override
      public String toString() {
        return "PostgreSQL";
      }
    };
  }
}
