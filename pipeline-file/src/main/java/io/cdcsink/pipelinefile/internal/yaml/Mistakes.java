package io.cdcsink.pipelinefile.internal.yaml;

import io.cdcsink.config.ConfigException;
import io.cdcsink.config.ConfigKey;
import io.cdcsink.config.ConfigType;
import io.cdcsink.config.Setting;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.nodes.Node;

/** Collects a file's mistakes, where loading it would stop at the first. */
public final class Mistakes {
  private static final int MAX_MISTAKES = 100;
  private static final Pattern GIST = Pattern.compile("(?s), line (\\d+): .*?(\\. |\\.?$)");

  private final Map<String, String> byGist = new LinkedHashMap<>();
  private final Set<Node> walked = Collections.newSetFromMap(new IdentityHashMap<>());

  /** Runs a part of the loading, and notes its mistake. */
  public void attempt(Runnable part) {
    try {
      part.run();
    } catch (ConfigException e) {
      String message = String.valueOf(e.getMessage());
      Matcher gist = GIST.matcher(message);
      if (byGist.size() < MAX_MISTAKES) {
        byGist.putIfAbsent(
            gist.find() ? gist.group().replaceFirst("[. ]+$", "") : message, message);
      }
    }
  }

  /** Holds every key and value of the file against its declaration. */
  public void walk(Path path, Map<String, String> environment, List<ConfigKey> keys) {
    attempt(() -> walk(new YamlFile(path, environment, keys).document()));
  }

  /** In the order of their lines. */
  public List<String> all() {
    return byGist.values().stream().sorted(Comparator.comparingInt(Mistakes::lineOf)).toList();
  }

  private static int lineOf(String message) {
    Matcher gist = GIST.matcher(message);
    return gist.find() ? Integer.parseInt(gist.group(1)) : 0;
  }

  private void walk(YamlSetting setting) {
    // An alias can lead back to its own section.
    if (walked.add(setting.node())) {
      attempt(() -> walk(setting, setting.type()));
    }
  }

  private void walk(YamlSetting setting, ConfigType type) {
    if (type instanceof ConfigType.Either either) {
      if (!setting.isEmpty()) {
        walk(setting, setting.isSection() ? either.mapping() : either.shortForm());
      }
    } else if (type instanceof ConfigType.SectionOf section) {
      walkSection(setting, section);
    } else if (type instanceof ConfigType.MapOf map) {
      setting.entries().values().forEach(value -> walk(typed(value, map.value())));
    } else if (type instanceof ConfigType.ListOf list) {
      if (setting.isList()) {
        setting.items().forEach(item -> walk(typed(item, list.item())));
      } else {
        walk(setting, list.item());
      }
    } else if (type instanceof ConfigType.Choice) {
      var unused = typed(setting, type).choice();
    } else if (type instanceof ConfigType.Scalar scalar) {
      var unused = read(setting, scalar);
    }
  }

  private void walkSection(YamlSetting setting, ConfigType.SectionOf section) {
    List<String> names = section.keys().stream().map(ConfigKey::name).toList();
    for (Setting entry : setting.entries().values()) {
      attempt(
          () -> {
            // A section of this one entry refuses an unknown key.
            var unused = new YamlSection(setting, Map.of(entry.name(), entry), names);
            walk(typed(entry, section.keys().get(names.indexOf(entry.name())).type()));
          });
    }
  }

  private static Object read(Setting setting, ConfigType.Scalar scalar) {
    return switch (scalar) {
      case TEXT, PATH -> setting.text();
      case FLAG -> setting.flag();
      case COUNT -> setting.count();
      case SIZE -> setting.size();
      case DURATION -> setting.duration();
      case TIME -> setting.time();
    };
  }

  private static YamlSetting typed(Setting setting, ConfigType type) {
    var own = (YamlSetting) setting;
    return new YamlSetting(own.file(), own.node(), type, own.name(), own.line());
  }
}
