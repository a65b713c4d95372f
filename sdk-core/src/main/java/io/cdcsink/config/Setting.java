package io.cdcsink.config;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * One value in a pipeline file, with its key and its line. A method that finds another kind of
 * value than it reads throws a {@link ConfigException} with that line. Not for you to implement.
 */
public interface Setting {

  /** The key that the value stands under. */
  String name();

  /** The top level of the file. */
  Section root();

  /** An exception to throw, with this setting's line. Keep secrets out of the text. */
  ConfigException error(String problem);

  /** The file and the line, to begin the message of a mistake that only a run can find. */
  String place();

  /** The pipeline file's folder, which paths are relative to. */
  Path folder();

  boolean isEmpty();

  boolean isSection();

  boolean isList();

  /** The text as written, so that 010 and "no" are not reinterpreted, with variables filled in. */
  String text();

  boolean flag();

  int count();

  /** In bytes. */
  long size();

  Duration duration();

  Instant time();

  /** Resolved against the pipeline file's folder. */
  Path path();

  /** The word of the declared {@link ConfigType.Choice}, in the letter case of the declaration. */
  String choice();

  /** The items of a list. One value stands for a list of that value. */
  List<Setting> items();

  /** A mapping whose keys are the user's own, in the file's order. */
  Map<String, Setting> entries();

  /** A mapping that may hold the declared keys, and these, which depend on other settings. */
  Section section(List<ConfigKey> moreKeys);

  /** A mapping that may hold only the declared keys. */
  default Section section() {
    return section(List.of());
  }

  default Path existingFile() {
    if (!Files.exists(path()) || Files.isDirectory(path())) {
      throw error("there is no file " + path() + ". Paths are relative to the pipeline file");
    }
    return path();
  }

  default String[] texts() {
    return items().stream().map(Setting::text).toArray(String[]::new);
  }

  /** Table or column names. Several with no brackets would pass for one that nothing matches. */
  default String[] names() {
    if (!isList() && text().matches("(?s).*[,;].*")) {
      throw error(
          "%s takes a list. Write it in brackets, as in %1$s: [%s]"
              .formatted(name(), text().strip().replaceAll("\\s*[,;]\\s*", ", ")));
    }
    return texts();
  }

  default Map<String, String> textEntries() {
    Map<String, String> texts = new LinkedHashMap<>();
    entries().forEach((key, value) -> texts.put(key, value.text()));
    return texts;
  }

  /** Gives the text to a parser or a builder, under {@link #check}. */
  default <T> T as(Function<String, T> parser) {
    return check(() -> parser.apply(text()));
  }

  /** Reports the action's IllegalArgumentException or IllegalStateException at this line. */
  default <T> T check(Supplier<T> action) {
    try {
      return action.get();
    } catch (IllegalArgumentException | IllegalStateException e) {
      throw error(name() + ": " + e.getMessage());
    }
  }

  /** As {@link #check}, for an action with no result. */
  default void run(Runnable action) {
    var unused =
        check(
            () -> {
              action.run();
              return true;
            });
  }
}
