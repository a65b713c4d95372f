package io.cdcsink.crashtest.check;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.cdcsink.testkit.internal.CompactedTopic;
import io.cdcsink.testkit.server.ElasticsearchServer;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.RedisServer;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Jedis;

/** The copies, through the JDK's HTTP client, JDBC, Jedis and a plain consumer. */
public final class Copies {
  private static final ObjectMapper JSON = new ObjectMapper();

  private Copies() {}

  private static Item item(JsonNode row) {
    return new Item(row.path("id").asInt(-1), row.path("rev").asInt(), row.path("body").asText());
  }

  /** Read in real time, so with no wait for a refresh. */
  public record InElasticsearch(ElasticsearchServer server) implements Copy {
    @Override
    public Map<Integer, Item> read(int from, int to) throws IOException {
      String ids = IntStream.range(from, to).mapToObj(id -> "\"" + id + "\"").collect(joining(","));
      Map<Integer, Item> rows = new HashMap<>();
      for (JsonNode document : post("_mget", "{\"ids\":[" + ids + "]}").path("docs")) {
        if (document.path("found").asBoolean()) {
          rows.put(document.path("_id").asInt(), item(document.path("_source")));
        } else if (!document.has("found")) {
          throw new IOException("A shard did not answer");
        }
      }
      return rows;
    }

    @Override
    public long count() throws IOException {
      post("_refresh", "");
      return post("_count", "").path("count").asLong();
    }

    private JsonNode post(String action, String body) throws IOException {
      var response = server.request("POST", "/" + Item.TABLE + "/" + action, body);
      if (response.status() != 200) {
        throw new IOException(response.toString());
      }
      return JSON.readTree(response.body());
    }
  }

  /** Keeps its connection from one read to the next, until one fails. */
  public static final class InPostgres implements Copy {
    private final PostgresDatabase database;
    private @Nullable Connection connection;

    public InPostgres(PostgresDatabase database) {
      this.database = database;
    }

    @Override
    public Map<Integer, Item> read(int from, int to) throws SQLException {
      if (connection == null || connection.isClosed()) {
        connection = database.connect();
      }
      Map<Integer, Item> rows = new HashMap<>();
      try (Statement statement = connection.createStatement();
          ResultSet row =
              statement.executeQuery(
                  "SELECT id, rev, body FROM items WHERE id >= " + from + " AND id < " + to)) {
        while (row.next()) {
          rows.put(row.getInt(1), new Item(row.getInt(1), row.getInt(2), row.getString(3)));
        }
      }
      return rows;
    }

    @Override
    public long count() {
      return database.query("SELECT id FROM items").size();
    }
  }

  /** Each key's last record, whatever its version, as compaction would leave it. */
  public record InKafka(CompactedTopic topic) implements Copy {
    @Override
    public Map<Integer, Item> read(int from, int to) throws Exception {
      Map<String, String> values = topic.values();
      Map<Integer, Item> rows = new HashMap<>();
      for (int key = from; key < to; key++) {
        JsonNode row = JSON.readTree(values.getOrDefault(String.valueOf(key), "{}")).get("after");
        if (row != null) {
          rows.put(key, item(row));
        }
      }
      return rows;
    }

    @Override
    public long count() throws Exception {
      return topic.values().values().stream().filter(value -> value.contains("\"after\":")).count();
    }
  }

  /** Rows as JSON strings. */
  public record InRedis(RedisServer server) implements Copy {
    @Override
    public Map<Integer, Item> read(int from, int to) throws JsonProcessingException {
      String[] keys =
          IntStream.range(from, to).mapToObj(id -> Item.TABLE + ":" + id).toArray(String[]::new);
      Map<Integer, Item> rows = new HashMap<>();
      try (var jedis = new Jedis("127.0.0.1", server.port(), 30_000)) {
        List<String> values = jedis.mget(keys);
        for (int i = 0; i < keys.length; i++) {
          if (values.get(i) != null) {
            rows.put(from + i, item(JSON.readTree(values.get(i))));
          }
        }
      }
      return rows;
    }

    @Override
    public long count() {
      return server.keys(Item.TABLE + ":").size();
    }
  }
}
