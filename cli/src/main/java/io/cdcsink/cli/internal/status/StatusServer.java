package io.cdcsink.cli.internal.status;

import com.sun.net.httpserver.HttpServer;
import io.cdcsink.RunningPipeline;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import reactor.core.Disposable;
import reactor.core.Disposables;

/** The HTTP server of one run. The port is bound before the run starts, so a clash fails early. */
public final class StatusServer implements AutoCloseable {
  private static final int USUAL_PORT = 9464;
  private static final int THREADS = 8;

  static {
    // The JDK's server takes its limits only this way. They bound the queue of the threads, and
    // how long (in seconds) a stalled client keeps a thread.
    System.getProperties().putIfAbsent("jdk.httpserver.maxConnections", "256");
    System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", "5");
    System.getProperties().putIfAbsent("sun.net.httpserver.maxRspTime", "30");
  }

  private final HttpServer server;
  private final String host;
  private final ExecutorService threads = Executors.newFixedThreadPool(THREADS);
  private final Disposable.Swap sampling = Disposables.swap();

  private StatusServer(String host, int port) throws IOException {
    this.host = host;
    server = HttpServer.create(new InetSocketAddress(InetAddress.getByName(host), port), 0);
  }

  /**
   * Binds the address, unless listening is off.
   *
   * @throws IOException with a message that names the cause and the fix
   */
  public static Optional<StatusServer> at(ListenAddress address) throws IOException {
    if (address instanceof ListenAddress.Off) {
      return Optional.empty();
    }
    return Optional.of(
        address instanceof ListenAddress.Exactly exact ? exactly(exact) : onLoopback());
  }

  /** At the usual port or, if another run has that, at any free one. */
  public static StatusServer onLoopback() throws IOException {
    try {
      return new StatusServer(ListenAddress.LOOPBACK, USUAL_PORT);
    } catch (BindException taken) {
      return exactly(new ListenAddress.Exactly(ListenAddress.LOOPBACK, 0));
    }
  }

  private static StatusServer exactly(ListenAddress.Exactly address) throws IOException {
    try {
      return new StatusServer(address.host(), address.port());
    } catch (IOException e) {
      throw new IOException(
          ("Cannot listen on %s: %s. Give a free port and an address of this machine, or off, with"
                  + " --listen or the pipeline file's \"listen\".")
              .formatted(
                  address, e instanceof UnknownHostException ? "no such host" : e.getMessage()),
          e);
    }
  }

  /** Begins to answer, about a run whose meters are in this registry. */
  public void serve(RunningPipeline running, PrometheusMeterRegistry metrics) {
    var history = new History(running);
    sampling.update(history.keep());
    var routes = new Routes(running, metrics, new PageData(running, metrics, history));
    var hosts = new AllowedHosts(host, server.getAddress().getAddress().isLoopbackAddress());
    server.createContext("/", new Exchanges(routes, hosts));
    server.setExecutor(threads);
    server.start();
  }

  /** The status page's address. */
  public String url() {
    return "http://" + host + ":" + server.getAddress().getPort() + "/";
  }

  @Override
  public void close() {
    sampling.dispose();
    server.stop(0);
    threads.shutdownNow();
  }
}
