package io.cdcsink.database.internal.table;

import io.cdcsink.database.internal.server.Address;
import io.cdcsink.database.internal.server.Sql;
import io.cdcsink.failure.SetupException;
import io.debezium.DebeziumException;
import java.sql.SQLException;
import org.apache.kafka.connect.errors.ConnectException;

/** Turns what JDBC and Debezium throw into the pipeline's kinds of failure. */
public final class Failures {
  private Failures() {}

  public static <T> T classifying(Address address, Sql.Work<T> work) {
    try {
      return work.run();
    } catch (SQLException e) {
      throw address.classify(e);
    } catch (DebeziumException | ConnectException e) {
      for (Throwable cause = e; cause != null; cause = cause.getCause()) {
        if (cause instanceof SQLException sql) {
          throw address.classify(sql);
        }
      }
      // Debezium's own text for a value that it cannot convert names only the column.
      String said = String.valueOf(e.getMessage());
      throw new SetupException(
          "Debezium cannot read %s: %s"
              .formatted(address, said.startsWith("Failed to") ? said : e.getClass().getName()));
    }
  }
}
