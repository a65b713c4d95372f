package io.cdcsink.search.internal.http;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** Carries requests to a cluster. The text form of a transport names the cluster in messages. */
public interface Transport {
  /** The path is already percent-encoded. A body is JSON, or lines of JSON. */
  record Request(
      String method, String path, Map<String, String> parameters, @Nullable ByteBuffer body) {}

  /** Only Elasticsearch sends the header {@code X-Elastic-Product}. */
  @SuppressWarnings("ArrayRecordComponent") // never compared, and too large to copy
  record Response(int status, byte[] body, boolean hasElasticHeader) {}

  /** Fails only if no response came. */
  Mono<Response> send(Request request);

  /** May block. */
  default void close() throws IOException {}
}
