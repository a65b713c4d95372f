package io.cdcsink.redis.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.lettuce.core.RedisNoScriptException;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.codec.Base16;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.Stream;
import reactor.core.publisher.Mono;

/** A Lua script that answers with a list. Users' text reaches it only as keys and arguments. */
public final class Script {
  private final byte[] source;
  private final String digest;

  private Script(String text) {
    source = text.getBytes(UTF_8);
    digest = Base16.digest(source);
  }

  /** The resources beside a class, one after another. */
  public static Script of(Class<?> beside, String... resources) {
    return new Script(Stream.of(resources).map(name -> read(beside, name)).collect(joining("\n")));
  }

  private static String read(Class<?> beside, String name) {
    try (InputStream in = requireNonNull(beside.getResourceAsStream(name), name)) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The keys must share a slot. The answer holds Long and byte[]. */
  public Mono<List<Object>> run(Session session, List<byte[]> keys, List<byte[]> arguments) {
    byte[][] keyArray = keys.toArray(byte[][]::new);
    byte[][] argumentArray = arguments.toArray(byte[][]::new);
    return session
        .commands()
        .<List<Object>>evalsha(digest, ScriptOutputType.MULTI, keyArray, argumentArray)
        // A restart or a failover empties the script cache. EVAL fills it, on the right node.
        .onErrorResume(
            RedisNoScriptException.class,
            unknown ->
                session.commands().eval(source, ScriptOutputType.MULTI, keyArray, argumentArray))
        .singleOrEmpty()
        .defaultIfEmpty(List.of());
  }

  /** A number or a word as an argument. */
  public static byte[] argument(Object value) {
    return value.toString().getBytes(UTF_8);
  }
}
