package io.cdcsink.postgres;

import static io.r2dbc.postgresql.codec.PostgresqlObjectId.BOOL_ARRAY;
import static io.r2dbc.postgresql.codec.PostgresqlObjectId.INT4_ARRAY;
import static io.r2dbc.postgresql.codec.PostgresqlObjectId.INT8_ARRAY;
import static io.r2dbc.postgresql.codec.PostgresqlObjectId.TEXT_ARRAY;

import io.cdcsink.change.Change;
import io.cdcsink.postgres.internal.ArrayLiteral;
import io.r2dbc.spi.Parameter;
import java.util.List;

/** The guards that some writes would leave, as an array for each column. */
record NewGuards(
    List<RowWrite> writes,
    Parameter targets,
    Parameter keys,
    Parameter versions,
    Parameter times,
    Parameter deleted,
    Parameter spellings) {

  static NewGuards of(List<RowWrite> writes) {
    var targets = new ArrayLiteral(INT4_ARRAY);
    var keys = new ArrayLiteral(TEXT_ARRAY);
    var versions = new ArrayLiteral(TEXT_ARRAY);
    var times = new ArrayLiteral(INT8_ARRAY);
    var deleted = new ArrayLiteral(BOOL_ARRAY);
    var spellings = new ArrayLiteral(TEXT_ARRAY);
    for (RowWrite write : writes) {
      Change change = write.change();
      targets.add(write.mirror().id());
      keys.add(write.guardKey());
      versions.add(write.version());
      spellings.add(write.spelling());
      Long micros = Guards.micros(change.sourceTime());
      if (micros == null) {
        times.add(null);
      } else {
        times.add(micros);
      }
      deleted.add(change.after() == null ? 1 : 0);
    }
    return new NewGuards(
        writes,
        targets.toParameter(),
        keys.toParameter(),
        versions.toParameter(),
        times.toParameter(),
        deleted.toParameter(),
        spellings.toParameter());
  }
}
