package io.cdcsink.differential;

import static io.cdcsink.differential.stream.StreamKind.AVRO;
import static io.cdcsink.differential.stream.StreamKind.DECLARED_TYPES;
import static io.cdcsink.differential.stream.StreamKind.EMBEDDED;
import static io.cdcsink.differential.stream.StreamKind.SAME_TYPES;
import static io.cdcsink.differential.stream.StreamKind.SCHEMAS;

import io.cdcsink.differential.stream.StreamKind;
import java.util.List;

/** The kinds of source database. */
enum Dialect {
  POSTGRES,
  MARIADB;

  /** Seeds take turns among the streams, so any few in a row cover them all. */
  StreamKind streamOf(long seed) {
    List<StreamKind> streams =
        this == POSTGRES
            ? List.of(EMBEDDED, SCHEMAS, DECLARED_TYPES, EMBEDDED, SAME_TYPES, AVRO)
            : List.of(SCHEMAS, DECLARED_TYPES, AVRO);
    return streams.get(Math.floorMod(seed, streams.size()));
  }
}
