package io.cdcsink.database;

import static java.util.Objects.requireNonNull;

import io.cdcsink.database.internal.Addresses;
import io.cdcsink.database.internal.server.Address;
import io.cdcsink.database.internal.server.Connector;
import io.cdcsink.database.internal.table.JdbcSession;
import io.cdcsink.source.database.DatabaseSession;
import io.cdcsink.source.database.SourceDatabase;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * The PostgreSQL, MySQL or MariaDB database that a Debezium connector reads. Its rows are given the
 * form that the stream's records show: the same columns, masks, keys and encodings. Immutable.
 *
 * <pre>{@code
 * CdcPipeline.from(kafka).sourceDatabase(DebeziumDatabase.builder(url).build()).to(sink);
 * }</pre>
 */
public final class DebeziumDatabase implements SourceDatabase {
  private final Address address;
  private final Map<String, String> connector;

  private DebeziumDatabase(Address address, Map<String, String> connector) {
    this.address = address;
    this.connector = connector;
  }

  /**
   * Starts to describe a database.
   *
   * @param url such as {@code postgresql://user:password@host/shop} or {@code mysql://user@host}
   */
  public static Builder builder(String url) {
    return new Builder(Addresses.parse(url));
  }

  @Override
  public DatabaseSession connect() {
    return new JdbcSession(address, new Connector(connector));
  }

  /** Describes a {@link DebeziumDatabase}. Not thread-safe. */
  public static final class Builder {
    private final Map<String, String> connector = new HashMap<>();
    private Address address;

    private Builder(Address address) {
      this.address = address;
    }

    /** In place of the URL's, with no percent-encoding. */
    public Builder credentials(String username, String password) {
      address = address.withCredentials(username, password);
      return this;
    }

    /** Like {@link #credentials}, for the URL's user. */
    public Builder password(String password) {
      address = address.withPassword(password);
      return this;
    }

    /**
     * Trusts only the authorities in this PEM file. Unless the URL has an sslmode, it is then
     * verify-full.
     */
    public Builder caCertificate(Path pem) {
      address = address.withCaCertificate(pem);
      return this;
    }

    /**
     * Gives one of the connector's properties, for what its records cannot show: a hash's salt, or
     * anything about a table that has no record. With {@code topic.prefix}, the properties are
     * taken to be all that the connector has. Default: none.
     */
    public Builder connectorProperty(String name, String value) {
      connector.put(name, requireNonNull(value));
      return this;
    }

    /** Makes the database's description, with no I/O. */
    public DebeziumDatabase build() {
      return new DebeziumDatabase(address, Map.copyOf(connector));
    }
  }
}
