package io.cdcsink.postgres.internal;

import io.r2dbc.postgresql.codec.PostgresqlObjectId;
import io.r2dbc.spi.Parameter;
import io.r2dbc.spi.Parameters;
import org.jspecify.annotations.Nullable;

/**
 * An array parameter, written out as its items come. The driver would make several strings of each
 * item, on the thread that serves its connections.
 */
public final class ArrayLiteral {
  private final PostgresqlObjectId type;
  private final StringBuilder text = new StringBuilder("{");

  public ArrayLiteral(PostgresqlObjectId type) {
    this.type = type;
  }

  public void add(@Nullable String item) {
    if (item == null) {
      next().append("NULL");
    } else {
      next().append('"').append(Sql.escape(item)).append('"');
    }
  }

  public void add(long item) {
    next().append(item);
  }

  private StringBuilder next() {
    return text.length() > 1 ? text.append(',') : text;
  }

  /** Ends the array. */
  public Parameter toParameter() {
    return Parameters.in(type, text.append('}').toString());
  }
}
