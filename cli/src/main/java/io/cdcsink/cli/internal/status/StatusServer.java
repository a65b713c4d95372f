package io.cdcsink.cli.internal.status;

import com.sun.net.httpserver.HttpServer;
import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.operations.DeadLetters;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Mono;

/** The HTTP server of one run. The port is bound before the run starts, so a clash fails early. */
public final class StatusServer implements AutoCloseable {
  private static final int USUAL_PORT = 9464;
  private static final int THREADS = 8;
  private static final Duration SCRAPED_MAX_AGE = Duration.ofMinutes(1);

  /** An open page asks every second, so it asks again within this time. */
  private static final Duration PAGE_INTERVAL = Duration.ofMillis(2500);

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
  private @Nullable PageData page;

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

  /**
   * Begins to answer, about a run whose meters are in this registry.
   *
   * @param withFileName puts the pipeline file's name into advised commands
   */
  public void serve(
      CdcPipeline pipeline,
      RunningPipeline running,
      PrometheusMeterRegistry metrics,
      UnaryOperator<String> withFileName) {
    var history = new History(running);
    sampling.update(history.keep());
    Counter written = metrics.get("cdcsink.dead.letters").counter();
    var letters = new WaitingLetters(DeadLetters.of(pipeline), () -> (long) written.count());
    Gauge.builder("cdcsink.dead.letters.waiting", () -> letters.get(SCRAPED_MAX_AGE).count())
        .tags(written.getId().getTags())
        .register(metrics);
    var data = new PageData(running, metrics, history, letters, withFileName);
    page = data;
    var routes = new Routes(running, metrics, data);
    var hosts = new AllowedHosts(host, server.getAddress().getAddress().isLoopbackAddress());
    server.createContext("/", new Exchanges(routes, hosts));
    server.setExecutor(threads);
    server.start();
  }

  /** The status page's address. */
  public String url() {
    return "http://" + host + ":" + server.getAddress().getPort() + "/";
  }

  /** Call it once the run has ended. If a page is open, blocks until the page can have seen how. */
  public void showEnd() {
    if (page != null && page.end().isAfter(Instant.now().minus(PAGE_INTERVAL))) {
      Mono.delay(PAGE_INTERVAL).block();
    }
  }

  @Override
  public void close() {
    sampling.dispose();
    server.stop(0);
    threads.shutdownNow();
  }
}
