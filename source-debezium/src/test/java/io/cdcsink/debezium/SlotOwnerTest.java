package io.cdcsink.debezium;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.cdcsink.failure.SetupException;
import io.cdcsink.stores.FileCheckpoints;
import io.cdcsink.testkit.server.PostgresServer;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SlotOwnerTest {
  @TempDir Path folder;

  private void run(Shop shop, DebeziumSource.Builder source, String store) {
    Shop.pipeline(source.stopAtEnd().build())
        .checkpoints(FileCheckpoints.of(folder.resolve(store)))
        .to(shop.sink)
        .run()
        .block();
  }

  private void assertRefused(Shop shop, DebeziumSource.Builder source, String store) {
    assertThatThrownBy(() -> run(shop, source, store))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("give each pipeline its own slot");
  }

  @Test
  void aPipelineThatLacksTheSlotsCheckpointIsRefusedUntilTheSlotIsDropped() {
    try (var shop = new Shop(PostgresServer.shared(), 1)) {
      shop.database.execute(
          "CREATE PUBLICATION %1$s FOR ALL TABLES; COMMENT ON PUBLICATION %1$s IS 'Ask Ann''s team'"
              .formatted(shop.database.name()));
      run(shop, shop.source(), "first");
      shop.database.execute("UPDATE items SET stock = 1");

      assertRefused(shop, shop.source(), "second");
      assertRefused(shop, shop.source().publication("another"), "second");
      shop.assertStops(shop.source()).hasMessageContaining("belongs to pipeline");
      run(shop, shop.source(), "first");
      shop.assertCopied("items");
      assertThat(shop.database.query("SELECT obj_description(oid) said FROM pg_publication"))
          .singleElement()
          .satisfies(row -> assertThat(row.text("said")).startsWith("Ask Ann's team\n"));

      shop.dropSlot();
      shop.catchUp(shop.source());
      assertRefused(shop, shop.source(), "second");
    }
  }

  @Test
  void withNoStoreAPipelineOfAnotherNameIsRefusedUntilItIsSaidToBeTheSame() {
    try (var shop = new Shop(PostgresServer.shared(), 1)) {
      shop.catchUp(shop.source());
      shop.database.execute("UPDATE items SET stock = 1");
      var other = Shop.pipeline(shop.source().stopAtEnd().build()).name("reindex").to(shop.sink);

      String message = catchThrowable(other.run()::block).getMessage();

      assertThat(message).contains("belongs to pipeline " + shop.database.name());
      shop.database.execute(message.substring(message.indexOf("DELETE FROM")));
      other.run().block();
      shop.assertCopied("items");
    }
  }

  @Test
  void aUserWhoOwnsNothingStillKeepsASecondPipelineFromTheSlot() {
    try (var shop = new Shop(PostgresServer.shared(), 1)) {
      String user = shop.database.name();
      shop.database.execute(
          "CREATE USER %1$s REPLICATION; GRANT SELECT ON items TO %1$s; CREATE PUBLICATION %1$s FOR TABLE items"
              .formatted(user));
      shop.database.execute(
          "SELECT pg_create_logical_replication_slot(current_database(), 'pgoutput')");
      var source = DebeziumSource.builder(shop.database.url() + "?user=" + user).slot(user);

      run(shop, source, "first");

      shop.assertCopied("items");
      assertRefused(shop, source, "second");
    }
  }
}
