package io.cdcsink.postgres;

import io.cdcsink.testkit.internal.SystemServers;
import io.cdcsink.testkit.server.PostgresDatabase;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** PostGIS and pgvector, in the forms that Debezium gives them. */
class ExtensionTypesCheck {
  private static final String POINT = "AQEAAAAAAAAAAADwPwAAAAAAAABA";
  private static final String POINT_WITH_SRID = "AQEAACDmEAAAAAAAAAAA8D8AAAAAAAAAQA==";
  private static final String STORED = "0101000020E6100000000000000000F03F0000000000000040";

  private final PostgresDatabase db = SystemServers.postgres().newDatabase();

  @BeforeEach
  void createTheExtensions() {
    db.execute("CREATE EXTENSION postgis; CREATE EXTENSION vector");
  }

  @Test
  void geometriesAndVectorsAreApplied() {
    Map<String, Object> point = Map.of("wkb", POINT_WITH_SRID, "srid", 4326);
    Case.assertStored(
        db,
        PostgresSink.builder(db.url()),
        List.of(
            new Case("geometry(Point,4326)", point, STORED),
            new Case("geography", point, STORED),
            new Case("geometry", Map.of("x", 1, "y", 2, "wkb", POINT, "srid", 4326), STORED),
            new Case("geometry[]", List.of(point, point), "{" + STORED + ":" + STORED + "}"),
            new Case("vector(3)", List.of(1, 0.5, 1e-7), "[1,0.5,1e-07]"),
            new Case("halfvec", List.of(1, 0.5), "[1,0.5]"),
            new Case("sparsevec", sparse(List.of(List.of(1, 1.5), List.of(5, 2))), "{1:1.5,5:2}/5"),
            new Case("sparsevec", sparse(List.of(Map.of("key", 2, "value", 3))), "{2:3}/5"),
            new Case("sparsevec", sparse(Map.of()), "{}/5")));
  }

  @Test
  void aBadGeometryOrVectorIsRefusedForGood() {
    Case.assertRefused(
        db,
        PostgresSink.builder(db.url()),
        List.of(
            new Case("geometry", "POINT(1", "XX000"),
            new Case("geometry(Point,3857)", Map.of("wkb", POINT_WITH_SRID), "cannot hold"),
            new Case("vector(3)", List.of(1, 2), "cannot hold")));
  }

  private static Map<String, Object> sparse(Object vector) {
    return Map.of("dimensions", 5, "vector", vector);
  }
}
