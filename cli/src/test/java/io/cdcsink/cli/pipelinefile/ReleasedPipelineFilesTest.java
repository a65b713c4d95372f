package io.cdcsink.cli.pipelinefile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.cdcsink.CdcPipeline;
import io.cdcsink.pipelinefile.PipelineFile;
import io.cdcsink.testkit.internal.Released;
import io.cdcsink.testkit.server.Certificate;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.yaml.snakeyaml.Yaml;

/** Each release's pipeline files are still read, and between them they have every key. */
class ReleasedPipelineFilesTest {
  private static final Pattern ACCEPTED =
      Pattern.compile("unknown key \"probe\".* The keys here are (.*)\\.");

  @TempDir Path folder;

  static List<Path> files() throws IOException {
    List<Path> files = new ArrayList<>();
    for (Path release : Released.folders()) {
      try (Stream<Path> all = Files.list(release)) {
        all.filter(file -> file.toString().endsWith(".yaml")).sorted().forEach(files::add);
      }
    }
    return files;
  }

  private static CdcPipeline load(Path file) {
    return PipelineFile.load(
        file, Map.of("PASSWORD", "s3cret", "CA", Certificate.loopback().pem().toString()));
  }

  @ParameterizedTest
  @MethodSource("files")
  void isStillRead(Path file) {
    assertThatCode(() -> load(file)).doesNotThrowAnyException();
  }

  /** The reader says which keys a mapping takes when it is given one that it does not. */
  @Test
  void everyKeyIsInASample() throws IOException {
    Files.createFile(folder.resolve("records.jsonl"));
    Map<String, Set<Object>> usedByAccepted = new TreeMap<>();
    for (Path file : files()) {
      Object whole = new Yaml().load(Files.readString(file));
      for (Map<Object, Object> mapping : mappingsIn(whole).toList()) {
        Matcher accepted = ACCEPTED.matcher(refusalOf("probe", mapping, whole));
        if (accepted.find()) {
          Set<Object> used =
              usedByAccepted.computeIfAbsent(accepted.group(1), keys -> new HashSet<>());
          used.addAll(mapping.keySet());
          // Every sink's tables list this key, but a sink that keeps no rows can have no sample of
          // it.
          if (accepted.group(1).contains("softDelete")
              && !used.contains("softDelete")
              && refusalOf("softDelete", mapping, whole).contains("needs a sink that keeps rows")) {
            used.add("softDelete");
          }
        }
      }
    }

    assertThat(usedByAccepted)
        .hasSizeGreaterThan(20)
        .allSatisfy(
            (accepted, used) -> assertThat(used).containsAll(List.of(accepted.split(", "))));
  }

  /** What the reader says when one of a file's mappings has this key too. */
  private String refusalOf(String key, Map<Object, Object> mapping, Object whole)
      throws IOException {
    mapping.put(key, "1");
    Path probed = Files.writeString(folder.resolve("probed.yaml"), new Yaml().dump(whole));
    mapping.remove(key);
    return String.valueOf(catchThrowable(() -> load(probed)));
  }

  @SuppressWarnings("unchecked") // as SnakeYAML makes them
  private static Stream<Map<Object, Object>> mappingsIn(Object node) {
    if (node instanceof Map<?, ?> mapping) {
      return Stream.concat(
          Stream.of((Map<Object, Object>) mapping), mappingsIn(new ArrayList<>(mapping.values())));
    }
    return node instanceof List<?> items
        ? items.stream().flatMap(ReleasedPipelineFilesTest::mappingsIn)
        : Stream.empty();
  }
}
