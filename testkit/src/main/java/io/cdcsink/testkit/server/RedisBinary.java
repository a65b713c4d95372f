package io.cdcsink.testkit.server;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** The {@code redis-server} on the PATH, or else the one that Maven brought. */
final class RedisBinary {
  private static final String NAME = "redis-server";

  private RedisBinary() {}

  static String any() {
    return installed().orElseGet(RedisBinary::bundled);
  }

  static String bundled() {
    return Workspace.once("redis-binary", RedisBinary::unpack);
  }

  private static Optional<String> installed() {
    return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
        .map(folder -> Path.of(folder, NAME).toAbsolutePath())
        .filter(Files::isExecutable)
        .map(Path::toString)
        .findFirst();
  }

  private static String unpack() throws IOException {
    Path file = Workspace.newFolder("redis-binary").resolve(NAME);
    try (InputStream binary = RedisBinary.class.getResourceAsStream("/" + NAME + "-" + build())) {
      if (binary == null) {
        throw new IllegalStateException(
            "The test kit has no Redis for this platform. Put redis-server on the PATH");
      }
      Files.copy(binary, file);
    }
    file.toFile().setExecutable(true);
    return file.toString();
  }

  private static String build() {
    return switch (System.getProperty("os.name") + " " + System.getProperty("os.arch")) {
      case "Linux amd64" -> "6.2.6-v5-linux-amd64";
      case "Linux aarch64" -> "6.2.7-linux-arm64";
      case "Mac OS X x86_64" -> "6.2.6-v5-darwin-amd64";
      case "Mac OS X aarch64" -> "6.2.6-v5-darwin-arm64";
      default -> "none";
    };
  }
}
