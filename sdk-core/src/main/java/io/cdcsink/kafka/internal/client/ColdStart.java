package io.cdcsink.kafka.internal.client;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.utils.Utils;

/** A client's first call, whose time a busy machine can spend on loading classes. Blocks. */
public final class ColdStart {
  private static final int PROBE_TIMEOUT_MS = 500;

  private ColdStart() {}

  /** Asks once more after a timeout, unless nothing listens: a wrong address still fails soon. */
  public static <T> T ask(String servers, Supplier<T> call) {
    try {
      return call.get();
    } catch (CompletionException e) {
      if (e.getCause() instanceof TimeoutException
          && Stream.of(servers.split(",")).anyMatch(ColdStart::isListening)) {
        return call.get();
      }
      throw e;
    }
  }

  private static boolean isListening(String server) {
    String host = Utils.getHost(server.strip());
    Integer port = Utils.getPort(server.strip());
    if (host == null || port == null) {
      return false;
    }
    try (var socket = new Socket()) {
      socket.connect(new InetSocketAddress(host, port), PROBE_TIMEOUT_MS);
      return true;
    } catch (IOException e) {
      return false;
    }
  }
}
