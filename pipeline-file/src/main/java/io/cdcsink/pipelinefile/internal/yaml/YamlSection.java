package io.cdcsink.pipelinefile.internal.yaml;

import io.cdcsink.config.Section;
import io.cdcsink.config.Setting;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** A mapping with declared keys. Any other key is refused, with the nearest declared one. */
public record YamlSection(Setting whole, Map<String, Setting> entries, List<String> keys)
    implements Section {

  public YamlSection {
    for (Setting entry : entries.values()) {
      if (!keys.contains(entry.name())) {
        throw entry.error(
            Suggestions.unknownKey(entry, whole)
                + (keys.isEmpty()
                    ? " It takes no keys"
                    : " Did you mean \"%s\"? The keys here are %s"
                        .formatted(
                            Suggestions.nearest(entry.name(), keys), String.join(", ", keys))));
      }
    }
  }

  @Override
  public Optional<Setting> optional(String key) {
    if (!keys.contains(key)) {
      throw new IllegalArgumentException(
          "its factory reads the key \"" + key + "\" without declaring it");
    }
    return Optional.ofNullable(entries.get(key));
  }

  @Override
  public Setting required(String key) {
    return optional(key).orElseThrow(() -> whole.error(whole.name() + " needs \"" + key + "\""));
  }

  @Override
  public Setting oneOf(List<String> choices) {
    List<Setting> present = choices.stream().map(entries::get).filter(Objects::nonNull).toList();
    if (present.size() != 1) {
      throw (present.isEmpty() ? whole : present.get(1))
          .error(whole.name() + " needs exactly one of " + String.join(", ", choices));
    }
    return present.get(0);
  }
}
