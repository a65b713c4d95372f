package io.cdcsink.crashtest.harness;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A TCP proxy in front of a port on this machine, which can misbehave as a network does. */
public final class Proxy implements AutoCloseable {
  private final ServerSocket listener;
  private final int target;
  private final Set<Link> links = ConcurrentHashMap.newKeySet();
  private volatile boolean cut;
  private volatile boolean holding;
  private volatile int delayMillis;

  public Proxy(int target) {
    this.target = target;
    try {
      listener = new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Waits.inBackground("proxy", this::accept);
  }

  public String address() {
    return "127.0.0.1:" + listener.getLocalPort();
  }

  /** How many connections are open. */
  public int connections() {
    return links.size();
  }

  /** Resets every connection, new ones too, until {@link #heal()}. */
  public void cut() {
    cut = true;
    links.forEach(Link::close);
  }

  /** Delays each piece of data, both ways, until {@link #heal()}. */
  public void delay(int millis) {
    delayMillis = millis;
  }

  /** Keeps requests back, and delivers them on {@link #heal()} even if their sender has died. */
  public void hold() {
    holding = true;
  }

  /** The connections that are open now never answer again, though their requests still arrive. */
  public void loseReplies() {
    links.forEach(link -> link.losesReplies = true);
  }

  public void heal() {
    cut = false;
    holding = false;
    delayMillis = 0;
  }

  private void accept() {
    while (!listener.isClosed()) {
      try {
        new Link(listener.accept()).open();
      } catch (IOException refusedOrClosed) {
        // The client sees what it would see of a server that is down.
      }
    }
  }

  @Override
  public void close() {
    heal();
    cut();
    closeQuietly(listener);
  }

  private static void closeQuietly(Closeable socket) {
    try {
      socket.close();
    } catch (IOException alreadyGone) {
      // Nothing is left to release.
    }
  }

  private final class Link {
    private final Socket client;
    private final Socket server = new Socket();
    private volatile boolean losesReplies;

    Link(Socket client) {
      this.client = client;
    }

    void open() throws IOException {
      links.add(this);
      try {
        client.setSoLinger(true, 0); // closing is then a reset
        client.setTcpNoDelay(true);
        server.setTcpNoDelay(true);
        if (cut) {
          throw new IOException("cut");
        }
        server.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), target));
      } catch (IOException e) {
        close();
        throw e;
      }
      Waits.inBackground("proxy-requests", () -> pump(client, server));
      Waits.inBackground("proxy-replies", () -> pump(server, client));
    }

    private void pump(Socket from, Socket to) {
      boolean requests = from.equals(client);
      byte[] buffer = new byte[256 << 10];
      try {
        for (int length; (length = from.getInputStream().read(buffer)) >= 0; ) {
          Waits.pause(delayMillis);
          while (requests && holding) {
            Waits.pause(20);
          }
          if (requests || !losesReplies) {
            to.getOutputStream().write(buffer, 0, length);
          }
        }
        client.setSoLinger(false, 0); // an orderly end stays orderly
      } catch (IOException ended) {
        // Passed on below, by closing the other side.
      }
      close();
    }

    void close() {
      closeQuietly(client);
      closeQuietly(server);
      links.remove(this);
    }
  }
}
