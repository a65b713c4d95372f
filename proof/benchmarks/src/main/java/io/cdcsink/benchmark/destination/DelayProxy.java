package io.cdcsink.benchmark.destination;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;

/**
 * A local TCP proxy that adds a delay to each round trip. Replies wait in a queue while later
 * replies are read, so the delay does not limit bandwidth.
 */
public final class DelayProxy implements AutoCloseable {
  private static final int CHUNK_BYTES = 64 << 10;
  private static final int QUEUED_CHUNKS = 4_096;

  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final URI server;
  private final long delayNanos;

  /** A chunk with no bytes marks the end of the stream. */
  private record Chunk(ByteBuffer bytes, long dueNanos) {}

  public DelayProxy(String serverUrl, Duration delay) throws IOException {
    server = URI.create(serverUrl);
    delayNanos = delay.toNanos();
    spawn(this::accept);
  }

  /** The server's URL with the proxy's port. */
  public String url() {
    return server.toString().replace(":" + server.getPort(), ":" + listener.getLocalPort());
  }

  private void accept() throws IOException {
    while (true) {
      Socket client = listener.accept();
      var upstream = new Socket(server.getHost(), server.getPort());
      client.setTcpNoDelay(true);
      upstream.setTcpNoDelay(true);
      BlockingQueue<Chunk> replies = new ArrayBlockingQueue<>(QUEUED_CHUNKS);
      spawn(() -> forwardRequests(client, upstream));
      spawn(() -> queueReplies(upstream, replies));
      spawn(() -> deliverReplies(replies, client));
    }
  }

  private static void forwardRequests(Socket client, Socket upstream) throws IOException {
    try (upstream) {
      byte[] buffer = new byte[CHUNK_BYTES];
      for (int length; (length = client.getInputStream().read(buffer)) > 0; ) {
        upstream.getOutputStream().write(buffer, 0, length);
      }
    }
  }

  private void queueReplies(Socket upstream, BlockingQueue<Chunk> replies)
      throws IOException, InterruptedException {
    try {
      byte[] buffer = new byte[CHUNK_BYTES];
      for (int length; (length = upstream.getInputStream().read(buffer)) > 0; ) {
        replies.put(
            new Chunk(
                ByteBuffer.wrap(Arrays.copyOf(buffer, length)), System.nanoTime() + delayNanos));
      }
    } finally {
      replies.put(new Chunk(ByteBuffer.allocate(0), 0));
    }
  }

  private static void deliverReplies(BlockingQueue<Chunk> replies, Socket client)
      throws IOException, InterruptedException {
    try (client) {
      WritableByteChannel out = Channels.newChannel(client.getOutputStream());
      for (Chunk chunk = replies.take(); chunk.bytes.hasRemaining(); chunk = replies.take()) {
        while (chunk.dueNanos - System.nanoTime() > 0) {
          LockSupport.parkNanos(chunk.dueNanos - System.nanoTime());
        }
        out.write(chunk.bytes);
      }
    }
  }

  private interface SocketTask {
    void run() throws IOException, InterruptedException;
  }

  private void spawn(SocketTask task) {
    threads.execute(
        () -> {
          try {
            task.run();
          } catch (IOException | InterruptedException closed) {
            // The connection or the proxy has been closed, which the client sees for itself.
          }
        });
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }
}
