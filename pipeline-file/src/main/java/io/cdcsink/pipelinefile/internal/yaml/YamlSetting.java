package io.cdcsink.pipelinefile.internal.yaml;

import io.cdcsink.config.ConfigException;
import io.cdcsink.config.ConfigKey;
import io.cdcsink.config.ConfigType;
import io.cdcsink.config.Section;
import io.cdcsink.config.Setting;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/** A node of the YAML document, with the type that its key declares. */
record YamlSetting(YamlFile file, Node node, ConfigType type, String name, int line)
    implements Setting {

  YamlSetting {
    type = type instanceof ConfigType.Recursive recursive ? recursive.definition().get() : type;
  }

  @Override
  public String place() {
    return file.path() + ", line " + line;
  }

  @Override
  public Path folder() {
    return file.path().resolveSibling("");
  }

  @Override
  public Section root() {
    return file.root();
  }

  @Override
  public ConfigException error(String problem) {
    return file.error(
        line, problem.endsWith(".") || problem.endsWith("?") ? problem : problem + ".");
  }

  @Override
  public boolean isEmpty() {
    return node.getTag().equals(Tag.NULL);
  }

  @Override
  public boolean isSection() {
    return node instanceof MappingNode;
  }

  @Override
  public boolean isList() {
    return node instanceof SequenceNode;
  }

  @Override
  public String text() {
    if (isEmpty()) {
      throw error(name + " has no value");
    }
    if (!(node instanceof ScalarNode scalar)) {
      throw error(name + " must be one value. If it starts with { or [, put it in quotes");
    }
    return file.expand(scalar.getValue(), line);
  }

  @Override
  public boolean flag() {
    return as(Scalars::flag);
  }

  @Override
  public int count() {
    return as(Scalars::count);
  }

  @Override
  public long size() {
    return as(Scalars::bytes);
  }

  @Override
  public Duration duration() {
    return as(Scalars::duration);
  }

  @Override
  public Instant time() {
    return as(Scalars::time);
  }

  @Override
  public Path path() {
    return as(text -> file.path().resolveSibling(text));
  }

  @Override
  public String choice() {
    List<String> words =
        declared(ConfigType.Choice.class)
            .orElseThrow(() -> new IllegalStateException(name + " is not declared as a choice"))
            .words();
    return words.stream()
        .filter(text().strip()::equalsIgnoreCase)
        .findFirst()
        .orElseThrow(() -> error(name + " must be one of " + String.join(", ", words)));
  }

  @Override
  public List<Setting> items() {
    ConfigType itemType =
        declared(ConfigType.ListOf.class).map(ConfigType.ListOf::item).orElse(type);
    return node instanceof SequenceNode list
        ? list.getValue().stream()
            .<Setting>map(item -> new YamlSetting(file, item, itemType, name, lineOf(item)))
            .toList()
        : List.of(new YamlSetting(file, node, itemType, name, line));
  }

  @Override
  public Map<String, Setting> entries() {
    ConfigType valueType =
        declared(ConfigType.MapOf.class)
            .map(ConfigType.MapOf::value)
            .orElse(ConfigType.Scalar.TEXT);
    return entries(key -> valueType);
  }

  @Override
  public Section section(List<ConfigKey> moreKeys) {
    Map<String, ConfigType> types = new LinkedHashMap<>();
    moreKeys.forEach(key -> types.put(key.name(), key.type()));
    declared(ConfigType.SectionOf.class)
        .ifPresent(section -> section.keys().forEach(key -> types.put(key.name(), key.type())));
    return new YamlSection(
        this,
        entries(key -> types.getOrDefault(key, ConfigType.Scalar.TEXT)),
        List.copyOf(types.keySet()));
  }

  /** Leaves out the value, which may be a secret. */
  @Override
  public String toString() {
    return name + " at line " + line;
  }

  private Map<String, Setting> entries(Function<String, ConfigType> typeOfKey) {
    Map<String, Setting> entries = new LinkedHashMap<>();
    if (isEmpty()) {
      return entries;
    }
    if (!(node instanceof MappingNode mapping)) {
      throw error(name + " must hold \"key: value\" pairs, with a space after each colon");
    }
    for (NodeTuple pair : mapping.getValue()) {
      int keyLine = lineOf(pair.getKeyNode());
      String key =
          new YamlSetting(file, pair.getKeyNode(), ConfigType.Scalar.TEXT, "a key", keyLine).text();
      var value = new YamlSetting(file, pair.getValueNode(), typeOfKey.apply(key), key, keyLine);
      if (entries.put(key, value) != null) {
        throw value.error(key + " is given twice in " + name);
      }
    }
    return entries;
  }

  /** The declared type, or the one of its two forms, that is of this class. */
  private <T extends ConfigType> Optional<T> declared(Class<T> form) {
    List<ConfigType> forms =
        type instanceof ConfigType.Either both
            ? List.of(both.shortForm(), both.mapping())
            : List.of(type);
    return forms.stream().filter(form::isInstance).map(form::cast).findFirst();
  }

  private static int lineOf(Node node) {
    return node.getStartMark().getLine() + 1;
  }
}
