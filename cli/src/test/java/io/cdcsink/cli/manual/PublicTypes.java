package io.cdcsink.cli.manual;

import java.io.File;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the public top-level types in the sources of the libraries. */
final class PublicTypes {
  private static final Set<String> NOT_API =
      Set.of("internal", "test", "target", "cli", "examples", "proof");

  private PublicTypes() {}

  static List<String> names() {
    return sources(Page.ROOT.toFile())
        .filter(file -> Page.read(file.toPath()).text().contains("\npublic "))
        .map(file -> file.getName().replace(".java", ""))
        .toList();
  }

  private static Stream<File> sources(File folder) {
    return Stream.of(folder.listFiles())
        .filter(file -> !file.getName().startsWith(".") && !NOT_API.contains(file.getName()))
        .flatMap(file -> file.isDirectory() ? sources(file) : Stream.of(file))
        .filter(file -> file.getName().endsWith(".java"));
  }
}
