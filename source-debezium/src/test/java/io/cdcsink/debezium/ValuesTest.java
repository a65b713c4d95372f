package io.cdcsink.debezium;

import io.cdcsink.testkit.server.PostgresServer;
import org.junit.jupiter.api.Test;

class ValuesTest {

  @Test
  void everyValueArrivesAndALargeOneOutlastsAnUpdateOfItsRow() {
    try (var shop = new Shop(PostgresServer.shared(), 0)) {
      shop.database.execute(
          """
          CREATE EXTENSION hstore; CREATE EXTENSION citext; CREATE EXTENSION ltree;
          CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE TYPE pair AS (n int, word text);
          CREATE DOMAIN price AS numeric(6, 2); CREATE DOMAIN series AS float8[]
          """);
      new Cells()
          .exact("numeric(6, 2) DEFAULT 1", "7.9", "7.90")
          .exact("numeric DEFAULT 1.5", "0.790", "0.79")
          .exact("numeric(6, 2)", "'NaN'", "\"NaN\"")
          .exact("numeric", "'-Infinity'", "\"-Infinity\"")
          .exact("numeric[]", "'{1.5,NaN,NULL}'", "[1.5,\"NaN\",null]")
          .exact("numeric(6, 2)[]", "'{{1.5},{NaN}}'", "[[1.50],[\"NaN\"]]")
          .exact("price", "7.9", "7.90")
          .exact("price[]", "'{7.9}'", "[7.90]")
          .exact("text DEFAULT 'none'", "NULL", "null")
          .exact("interval DEFAULT '1 day'", "'1 day 01:30:00.000001'", "\"PT25H30M0.000001S\"")
          .exact("interval", "'-0.5 seconds'", "\"PT-0.5S\"")
          .exact("interval", "'1 year 2 months 3 days 04:05:06'", "\"P1Y2M3DT4H5M6S\"")
          .exact("timetz", "'13:14:15.5+00'", "\"13:14:15.5Z\"")
          .exact("timetz", "'13:14:15.5+02'", "\"13:14:15.5+02:00\"")
          .exact("timetz[]", "'{13:14:15-05:30}'", "[\"13:14:15-05:30\"]")
          .exact("varbit", "B'0010'", "\"0010\"")
          .exact("varbit(9)", "B'0010'", "\"0010\"")
          .exact("bit(4)", "B'0010'", "\"0010\"")
          .exact("int[]", "'{{1,2},{3,NULL}}'", "[[1,2],[3,null]]")
          .exact("smallint[]", "'{}'", "[]")
          .exact("boolean[]", "'{t,f}'", "[true,false]")
          .exact("real[]", "'{0.1,NaN}'", "[0.1,\"NaN\"]")
          .exact("text[]", "ARRAY['{{', 'NULL', NULL, 'a\"']", "[\"{{\",\"NULL\",null,\"a\\\"\"]")
          .exact("text[]", "ARRAY[['NULL'], ['a\\']]", "[[\"NULL\"],[\"a\\\\\"]]")
          .exact("bytea[]", "ARRAY['\\x00ff'::bytea]", "[\"AP8=\"]")
          .exact("jsonb[]", "ARRAY['{\"a\": 1}'::jsonb]", "[{\"a\":1}]")
          .exact("date[]", "'{2024-02-29,infinity}'", "[\"2024-02-29\",\"infinity\"]")
          .exact("timestamp(3)[]", "'{2024-02-29 01:02:03.5}'", "[\"2024-02-29T01:02:03.5\"]")
          .exact("mood[]", "'{glad,NULL}'", "[\"glad\",null]")
          .exact("hstore[]", "ARRAY['a=>1'::hstore]", "[{\"a\":\"1\"}]")
          .exact("interval[]", "'{1 mon}'", "[\"1 mon\"]")
          .exact("point[]", "ARRAY[point(1, 2)]", "[\"(1,2)\"]")
          .exact("pair", "(1, 'a b')", "\"(1,\\\"a b\\\")\"")
          .exact("pair[]", "ARRAY[(1, 'a')::pair]", "[\"(1,a)\"]")
          .exact("int4multirange", "'{[1,3)}'", "\"{[1,3)}\"")
          .exact("tsquery", "'a & b'", "\"'a' & 'b'\"")
          .exact("money[]", "'{-1234.5}'", "[-1234.50]")
          .exact("int2vector", "'1 2'", "\"1 2\"")
          .exact("pg_lsn", "'16/B374D848'", "\"16/B374D848\"")
          .exact("name", "'ann'", "\"ann\"")
          .exact("xml", "'<a/>'", "\"<a/>\"")
          .large("float8[]", "array_agg(n)")
          .large("numeric[]", "array_agg(n)")
          .large("smallint[]", "array_agg(n)")
          .large("timestamp[]", "array_agg(to_timestamp(n))")
          .large("mood[]", "array_agg('sad'::text)")
          .large("citext[]", "array_agg(n::text)")
          .large("interval[]", "array_agg(n * interval '1 day')")
          .large("series", "array_agg(n)")
          .large("numeric", "string_agg(n::text, '')")
          .large("varbit", "string_agg(n::bit(32)::text, '')")
          .large("bytea", "string_agg(n::text, '')")
          .large("xml", "string_agg(n::text, '')")
          .large("tsvector", "string_agg(n::text, ' ')")
          .large("hstore", "string_agg(n || '=>1', ',')")
          .large("path", "'[' || string_agg(point(n, n)::text, ',') || ']'")
          .large("pair", "ROW(1, string_agg(n::text, ''))")
          .large("int4multirange", "range_agg(int4range(n * 2, n * 2 + 1))")
          .assertArrive(shop);
    }
  }
}
