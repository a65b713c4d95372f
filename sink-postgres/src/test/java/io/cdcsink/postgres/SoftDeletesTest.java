package io.cdcsink.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.Branch;
import io.cdcsink.change.Row;
import io.cdcsink.failure.SetupException;
import io.cdcsink.shape.Mappings;
import io.cdcsink.sink.Sink;
import io.cdcsink.testkit.TestChange;
import io.cdcsink.testkit.internal.SoftDeleteContract;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SoftDeletesTest extends SoftDeleteContract.WithCopy {
  private static final PostgresDatabase db = PostgresServer.shared().newDatabase();

  @Override
  protected Sink newSink() {
    return PostgresSink.builder(db.url()).build();
  }

  @Override
  protected void createTable() {
    db.execute(
        "CREATE TABLE %s (id int PRIMARY KEY, name text NOT NULL, body text, deleted_at timestamptz)"
            .formatted(table));
  }

  @Override
  protected Map<String, Row> readBack() {
    return db.rows(table, List.of("id"));
  }

  private Branch branch(PostgresSink.Builder sink) {
    return Branch.to(sink.build()).softDelete(table, "deleted_at");
  }

  @Test
  void aMissingColumnStopsThePipelineUnlessColumnsAreAdded() {
    db.execute("ALTER TABLE " + table + " DROP deleted_at");
    var sink = PostgresSink.builder(db.url());

    assertThatThrownBy(() -> deliver(branch(sink.newColumns(NewColumns.IGNORE)), row(1, "a", 1)))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("ADD \"deleted_at\" timestamptz");
    deliver(branch(sink.newColumns(NewColumns.ADD)), row(1, "a", 1), deleted(1, 2));
    assertThat(rows()).isEqualTo(Map.of("1", "a body 2"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"boolean", "date", "timestamptz(0)", "timestamptz NOT NULL"})
  void aColumnThatCannotHoldTheTimeStopsThePipelineAtTheFirstRow(String type) {
    db.execute("ALTER TABLE " + table + " DROP deleted_at, ADD deleted_at " + type);

    assertThatThrownBy(() -> deliver(row(1, "a", 1)))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("cannot hold the time of a soft delete");
  }

  @Test
  void findsTheRowByARenamedKeyOfSeveralColumns() {
    db.execute(
        "ALTER TABLE %1$s DROP CONSTRAINT %1$s_pkey, ADD region int, ADD PRIMARY KEY (id, region)"
            .formatted(table));
    Row key = Row.empty().with("id", 1).with("r", 7);

    deliver(
        branch().map(Mappings.rename(Map.of("r", "region"))),
        row(1, "a", 1).key(key),
        deleted(1, 2).key(key));

    assertThat(rows()).isEqualTo(Map.of("1", "a body 2"));
  }

  @Test
  void aRowThatMovesBetweenPartitionsIsNotDeleted() {
    TestChange moved = row(1, "moved", 3).schema("second");
    var sink = PostgresSink.builder(db.url()).target(table);

    deliver(
        branch(sink), row(1, "a", 1), deleted(1, 2), moved, row(2, "moved", 6).schema("second"));
    deliver(branch(sink), row(2, "b", 4), deleted(2, 5));

    assertThat(rows()).isEqualTo(Map.of("1", "moved body -", "2", "moved body -"));
  }
}
