package io.cdcsink.benchmark.side;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The jars of Kafka Connect and of Debezium's sink, which Maven fetches when first needed. */
final class Peers {
  static final Path MODULE =
      Path.of(System.getProperty("cdcsink.root", "."), "proof/benchmarks").toAbsolutePath();

  private Peers() {}

  static Path folder(String peer) {
    return MODULE.resolve("peers").resolve(peer);
  }

  static Path jars(String peer) throws IOException, InterruptedException {
    Path jars = folder(peer).resolve("target/jars");
    if (Files.exists(jars)) {
      return jars;
    }
    System.err.println("Fetching " + peer + ".");
    Path partial = jars.resolveSibling("partial");
    Process maven =
        new ProcessBuilder(
                "mvn",
                "--batch-mode",
                "--quiet",
                "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies",
                "-DincludeScope=runtime",
                "-DoutputDirectory=" + partial)
            .directory(folder(peer).toFile())
            .redirectErrorStream(true)
            .start();
    maven.getInputStream().transferTo(System.err); // standard output is for the tables
    if (maven.waitFor() != 0) {
      throw new IllegalStateException("Maven could not fetch " + peer);
    }
    return Files.move(partial, jars);
  }
}
