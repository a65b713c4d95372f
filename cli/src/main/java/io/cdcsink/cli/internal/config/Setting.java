package io.cdcsink.cli.internal.config;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/** One value in the file, which knows its name and its line. */
final class Setting {
  private final YamlFile file;
  private final Node node;
  private final String name;
  private final int line;

  Setting(YamlFile file, Node node, String name, int line) {
    this.file = file;
    this.node = node;
    this.name = name;
    this.line = line;
  }

  ConfigException error(String problem) {
    return new ConfigException(
        file.path(),
        line,
        problem.endsWith(".") || problem.endsWith("?") ? problem : problem + ".");
  }

  String name() {
    return name;
  }

  boolean isEmpty() {
    return node.getTag().equals(Tag.NULL);
  }

  boolean isSection() {
    return node instanceof MappingNode;
  }

  boolean isList() {
    return node instanceof SequenceNode;
  }

  /** As written, so that 010 and "no" are not reinterpreted. */
  String text() {
    if (isEmpty()) {
      throw error(name + " has no value");
    }
    if (!(node instanceof ScalarNode scalar)) {
      throw error(name + " must be one value. If it starts with { or [, put it in quotes");
    }
    return file.expand(scalar.getValue(), line);
  }

  /** Gives the text to a parser or a builder, whose complaint is reported at this line. */
  <T> T as(Function<String, T> parser) {
    return check(() -> parser.apply(text()));
  }

  /** Hands the text to a builder's method. */
  void give(Consumer<String> setter) {
    run(() -> setter.accept(text()));
  }

  <T> T check(Supplier<T> action) {
    try {
      return action.get();
    } catch (IllegalArgumentException | IllegalStateException e) {
      throw error(name + ": " + e.getMessage());
    }
  }

  void run(Runnable action) {
    var unused =
        check(
            () -> {
              action.run();
              return true;
            });
  }

  /** Relative to the YAML file. */
  Path path() {
    return as(text -> file.path().resolveSibling(text));
  }

  Path existingFile() {
    if (!Files.exists(path()) || Files.isDirectory(path())) {
      throw error("there is no file " + path() + ". Paths are relative to the pipeline file");
    }
    return path();
  }

  /** One of a few words, in any letter case. */
  String choice(String... words) {
    String text = text().strip();
    return Stream.of(words)
        .filter(text::equalsIgnoreCase)
        .findFirst()
        .orElseThrow(() -> error(name + " must be one of " + String.join(", ", words)));
  }

  /** A list; one value stands for a list of it. */
  List<Setting> items() {
    return node instanceof SequenceNode list
        ? list.getValue().stream().map(item -> new Setting(file, item, name, lineOf(item))).toList()
        : List.of(this);
  }

  String[] texts() {
    return items().stream().map(Setting::text).toArray(String[]::new);
  }

  /** Table or column names. Several with no brackets would pass for one that nothing matches. */
  String[] names() {
    if (!isList() && text().matches("(?s).*[,;].*")) {
      throw error(
          "%s takes a list. Write it in brackets, as in %1$s: [%s]"
              .formatted(name, text().strip().replaceAll("\\s*[,;]\\s*", ", ")));
    }
    return texts();
  }

  /** A mapping whose keys are the user's own, in order. */
  Map<String, Setting> entries() {
    Map<String, Setting> entries = new LinkedHashMap<>();
    if (isEmpty()) {
      return entries;
    }
    if (!(node instanceof MappingNode mapping)) {
      throw error(name + " must hold \"key: value\" pairs, with a space after each colon");
    }
    for (NodeTuple pair : mapping.getValue()) {
      int keyLine = lineOf(pair.getKeyNode());
      String key = new Setting(file, pair.getKeyNode(), "a key", keyLine).text();
      var value = new Setting(file, pair.getValueNode(), key, keyLine);
      if (entries.put(key, value) != null) {
        throw value.error(key + " is given twice in " + name);
      }
    }
    return entries;
  }

  Map<String, String> textEntries() {
    Map<String, String> texts = new LinkedHashMap<>();
    entries().forEach((key, value) -> texts.put(key, value.text()));
    return texts;
  }

  /** A mapping that may hold only these keys. */
  Section section(String... keys) {
    return section(List.of(keys));
  }

  Section section(List<String> keys) {
    return new Section(this, entries(), keys);
  }

  private static int lineOf(Node node) {
    return node.getStartMark().getLine() + 1;
  }
}
