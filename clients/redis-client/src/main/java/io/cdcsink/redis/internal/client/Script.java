package io.cdcsink.redis.internal.client;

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
import reactor.core.scheduler.Schedulers;

/** A Lua script that answers with a list. Users' text reaches it only as keys and arguments. */
public final class Script {
  private final Mono<Loaded> loaded;

  private record Loaded(String source, String digest) {}

  private Script(Mono<String> source) {
    loaded = source.map(text -> new Loaded(text, Base16.digest(text.getBytes(UTF_8)))).cache();
  }

  /**
   * The resources beside a class, one after another. They are read on first use, where blocking is
   * allowed.
   */
  public static Script of(Class<?> beside, String... resources) {
    return new Script(
        Mono.fromSupplier(
                () -> Stream.of(resources).map(name -> read(beside, name)).collect(joining("\n")))
            .subscribeOn(Schedulers.boundedElastic()));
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
    return loaded.flatMap(script -> run(script, session, keys, arguments));
  }

  private static Mono<List<Object>> run(
      Loaded script, Session session, List<byte[]> keys, List<byte[]> arguments) {
    byte[][] keyArray = keys.toArray(byte[][]::new);
    byte[][] argumentArray = arguments.toArray(byte[][]::new);
    return session
        .commands()
        .<List<Object>>evalsha(script.digest, ScriptOutputType.MULTI, keyArray, argumentArray)
        // A restart or a failover empties the script cache. EVAL fills it, on the right node.
        .onErrorResume(
            RedisNoScriptException.class,
            unknown ->
                session
                    .commands()
                    .eval(script.source, ScriptOutputType.MULTI, keyArray, argumentArray))
        .singleOrEmpty()
        .defaultIfEmpty(List.of());
  }

  /** A number or a word as an argument. */
  public static byte[] argument(Object value) {
    return value.toString().getBytes(UTF_8);
  }
}
