package io.cdcsink.redis.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.lettuce.core.RedisNoScriptException;
import io.lettuce.core.codec.Base16;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.NestedMultiOutput;
import io.lettuce.core.protocol.CommandType;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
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

  /** There must be a key, and the keys must share a slot. The answer holds Long and byte[]. */
  public Mono<List<Object>> run(Session session, List<byte[]> keys, List<byte[]> arguments) {
    return loaded.flatMap(
        script ->
            send(session, CommandType.EVALSHA, script.digest, keys, arguments)
                // A restart or a failover empties the script cache. EVAL fills the node's cache.
                .onErrorResume(
                    RedisNoScriptException.class,
                    unknown -> send(session, CommandType.EVAL, script.source, keys, arguments)));
  }

  private static Mono<List<Object>> send(
      Session session, CommandType type, String script, List<byte[]> keys, List<byte[]> arguments) {
    List<byte[]> all = new ArrayList<>(2 + keys.size() + arguments.size());
    all.add(argument(script));
    all.add(argument(keys.size()));
    all.addAll(keys);
    all.addAll(arguments);
    var answer = new NestedMultiOutput<>(ByteArrayCodec.INSTANCE);
    return session
        .commands()
        .<List<Object>>dispatch(type, answer, new PackedArguments(keys.get(0), all))
        .single(List.of());
  }

  /** A number or a word as an argument. */
  public static byte[] argument(Object value) {
    return value.toString().getBytes(UTF_8);
  }
}
