package io.cdcsink.testkit.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.Row;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisMovedDataException;

/**
 * A real Redis: a server, a Sentinel, or a node of a {@link RedisCluster}. It is read through
 * Jedis, so that no test rests on the sink's own client.
 */
public final class RedisServer extends Server {
  private static final int TIMEOUT_MILLIS = 30_000;

  private final HostAndPort address;
  private final @Nullable String password;
  private final String url;

  private RedisServer(
      @Nullable ServerProcess process, HostAndPort address, @Nullable String password, String url) {
    super(process);
    this.address = address;
    this.password = password;
    this.url = url;
  }

  /** The build's server. Use keys of your own, and leave its settings alone. */
  public static RedisServer shared() {
    return at(
        Containers.areWanted()
            ? Containers.start("redis:7.4", 6379, ".*Ready to accept connections.*", Map.of())
            : Workspace.once("redis", () -> start(Map.of()).address()));
  }

  static RedisServer at(String address) {
    return new RedisServer(null, HostAndPort.from(address), null, "redis://" + address);
  }

  /**
   * A server of one's own, to kill or to configure. {@code settings} are lines of redis.conf. It
   * keeps nothing across a restart unless {@code appendonly} is {@code yes}.
   */
  public static RedisServer start(Map<String, String> settings) {
    return start(Server.freePort(), settings);
  }

  static RedisServer start(int port, Map<String, String> settings) {
    String password = settings.get("requirepass");
    ServerProcess process = run(List.of(RedisBinary.any()), port, password, lines(settings));
    return new RedisServer(process, loopback(port), password, "redis://" + loopback(port));
  }

  /** Like {@link #start}, with a {@link #url()} that speaks TLS with the loopback certificate. */
  public static RedisServer startWithTls(Map<String, String> settings) {
    String password = settings.get("requirepass");
    int port = Server.freePort();
    int tlsPort = Server.freePort();
    List<String> lines = lines(settings);
    lines.add("tls-port " + tlsPort);
    lines.add("tls-auth-clients no");
    lines.add("tls-cert-file \"" + Certificate.loopback().pem() + "\"");
    lines.add("tls-key-file \"" + Certificate.loopback().keyPem() + "\"");
    ServerProcess process;
    try {
      process = run(List.of(RedisBinary.any()), port, password, lines);
    } catch (IllegalStateException builtWithoutTls) {
      process = run(List.of(RedisBinary.bundled()), port, password, lines);
    }
    return new RedisServer(process, loopback(port), password, "rediss://" + loopback(tlsPort));
  }

  /** A Sentinel that fails the primary over, alone, once it has been down for a second. */
  public static RedisServer startSentinel(
      String name, RedisServer primary, Map<String, String> settings) {
    String password = settings.get("requirepass");
    int port = Server.freePort();
    List<String> lines = new ArrayList<>();
    lines.add("sentinel monitor %s 127.0.0.1 %d 1".formatted(name, primary.port()));
    lines.add("sentinel down-after-milliseconds " + name + " 1000");
    lines.add("sentinel failover-timeout " + name + " 5000");
    settings.forEach((setting, value) -> lines.add(setting + " " + value));
    ServerProcess process = run(List.of(RedisBinary.any(), "--sentinel"), port, password, lines);
    return new RedisServer(
        process, loopback(port), password, "redis-sentinel://" + loopback(port) + "#" + name);
  }

  private static List<String> lines(Map<String, String> settings) {
    List<String> lines = new ArrayList<>(List.of("save \"\"", "repl-diskless-sync-delay 0"));
    settings.forEach((name, value) -> lines.add(name + " " + value));
    return lines;
  }

  private static ServerProcess run(
      List<String> program, int port, @Nullable String password, List<String> lines) {
    Path folder = Workspace.newFolder("redis");
    Path file = folder.resolve("redis.conf");
    String text = "bind 127.0.0.1\nport " + port + "\n" + String.join("\n", lines) + "\n";
    Workspace.unchecked(() -> Files.writeString(file, text));
    List<String> command = new ArrayList<>(program);
    command.add(1, file.toString());
    // A method reference would name a superclass that the newer Jedis of Spring Boot lacks.
    var process =
        new ServerProcess(
            folder,
            command,
            Map.of(),
            () -> on(loopback(port), password, jedis -> jedis.ping()) != null);
    process.start();
    return process;
  }

  private static HostAndPort loopback(int port) {
    return new HostAndPort("127.0.0.1", port);
  }

  /** The server's URL, with no credentials. */
  public String url() {
    return url;
  }

  /** As "host:port". */
  public String address() {
    return address.toString();
  }

  /** The port of {@link #address()}. */
  public int port() {
    return address.getPort();
  }

  /**
   * Sends a command, to another node of the cluster if its key is there.
   *
   * @return a String, a Long, a List of these, or null
   */
  public @Nullable Object command(String... words) {
    String[] arguments = Arrays.copyOfRange(words, 1, words.length);
    Function<Jedis, Object> send =
        jedis -> jedis.sendCommand(() -> words[0].getBytes(UTF_8), arguments);
    try {
      return decode(on(address, password, send));
    } catch (JedisMovedDataException moved) {
      return decode(on(moved.getTargetNode(), password, send));
    }
  }

  private static @Nullable Object decode(@Nullable Object reply) {
    if (reply instanceof List<?> list) {
      return list.stream().map(RedisServer::decode).toList();
    }
    return reply instanceof byte[] bytes ? new String(bytes, UTF_8) : reply;
  }

  /** This node's keys that start with the prefix. */
  public Set<String> keys(String prefix) {
    String pattern = prefix.replaceAll("[*?\\[\\]\\\\]", "\\\\$0") + "*";
    return on(address, password, jedis -> new TreeSet<>(jedis.keys(pattern)));
  }

  /** This node's JSON strings and hashes at "TABLE:ID", by id. A hash's values are all text. */
  public Map<String, Row> rows(String table) {
    Set<String> keys = keys(table + ":");
    return on(
        address,
        password,
        jedis -> {
          Map<String, Row> rows = new TreeMap<>();
          keys.forEach(key -> rows.put(key.substring(table.length() + 1), row(jedis, key)));
          return rows;
        });
  }

  private static Row row(Jedis jedis, String key) {
    return jedis.type(key).equals("hash")
        ? Row.of(jedis.hgetAll(key))
        : Row.fromJson(jedis.get(key));
  }

  private static <T> T on(HostAndPort node, @Nullable String password, Function<Jedis, T> work) {
    try (var jedis = new Jedis(node.getHost(), node.getPort(), TIMEOUT_MILLIS)) {
      if (password != null) {
        jedis.auth(password);
      }
      return work.apply(jedis);
    }
  }
}
