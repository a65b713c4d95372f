package io.cdcsink.cli.internal.commands;

import java.nio.file.Path;
import java.util.regex.Pattern;

/** Makes the commands in an error ready to paste. */
final class Advice {
  private static final Pattern PLAIN_WORD = Pattern.compile("[\\w./:@+-]+");

  private Advice() {}

  /** The error's message, with the file in place of the name that the engine has for it. */
  static String of(RuntimeException error, Path file) {
    String name = file.toString();
    String word =
        PLAIN_WORD.matcher(name).matches() ? name : "'" + name.replace("'", "'\\''") + "'";
    return String.valueOf(error.getMessage()).replace("PIPELINE.yaml", word);
  }
}
