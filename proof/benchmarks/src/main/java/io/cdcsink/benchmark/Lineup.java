package io.cdcsink.benchmark;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.benchmark.destination.Scenario;
import io.cdcsink.benchmark.side.Side;
import io.cdcsink.benchmark.side.Sides;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One scenario's sides: cdcsink and a peer, whose JVMs stay warm from case to case. */
final class Lineup implements AutoCloseable {
  final Sides sides;
  private final Options options;
  private final Options.Peer peerKind;
  private @Nullable Side ours;
  private @Nullable Side peer;

  Lineup(Options options, Scenario scenario, Sides sides) {
    this.options = options;
    this.sides = sides;
    peerKind =
        requireNonNullElse(
            options.against,
            scenario == Scenario.POSTGRES ? Options.Peer.DEBEZIUM : Options.Peer.PLAIN);
  }

  Side ours() throws IOException {
    if (ours == null) {
      ours = oursWith(List.of());
    }
    return ours;
  }

  /** cdcsink in a new JVM, for the caller to close. */
  Side oursWith(List<String> moreJvmOptions) throws IOException {
    List<String> jvmOptions = new ArrayList<>(options.jvmOptions);
    jvmOptions.addAll(moreJvmOptions);
    if (options.recordings != null) { // or samples would name the wrong inlined method
      jvmOptions.addAll(List.of("-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints"));
    }
    return sides.ours(jvmOptions);
  }

  boolean hasPeer() {
    return options.connect != null || peerKind != Options.Peer.NONE;
  }

  Side peer() throws IOException, InterruptedException {
    return peer != null ? peer : restartPeer();
  }

  /** Gives the peer a new JVM. */
  Side restartPeer() throws IOException, InterruptedException {
    if (peer != null) {
      peer.close();
    }
    if (options.connect != null) {
      peer =
          sides.connect(
              "Connect sink",
              options.connect.plugin,
              options.connect.properties,
              options.jvmOptions);
    } else if (peerKind == Options.Peer.DEBEZIUM) {
      peer = sides.debezium(options.jvmOptions);
    } else {
      peer = sides.plainLoop(options.jvmOptions);
    }
    return peer;
  }

  @Override
  public void close() {
    Stream.of(ours, peer).filter(Objects::nonNull).forEach(Side::close);
  }
}
