package io.cdcsink.pipelinefile.internal.settings;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipFile;

/** Describes the class path, for the errors about factories. */
final class Jars {
  private Jars() {}

  /** The jars and folders in which ServiceLoader's class loader finds a resource. */
  static List<String> holding(String resource) {
    return requireNonNullElse(
            Thread.currentThread().getContextClassLoader(), ClassLoader.getSystemClassLoader())
        .resources(resource)
        .map(url -> realPath(url.toString().replace(resource, "").replaceAll("^jar:|!?/$", "")))
        .distinct()
        .toList();
  }

  /** One jar can be on the class path twice, by way of a link. */
  private static String realPath(String location) {
    try {
      return location.startsWith("file:")
          ? Path.of(URI.create(location)).toRealPath().toString()
          : location;
    } catch (IOException | IllegalArgumentException notAPlainFile) {
      return location;
    }
  }

  static String howToAdd() {
    var advice =
        new StringBuilder(
            "To add a jar, put it in the command's plugins folder, or name it in CDCSINK_PLUGINS. In an application, add it as a dependency.");
    // Java passes over a jar that it cannot open, and says nothing.
    for (String entry : System.getProperty("java.class.path", "").split(File.pathSeparator, -1)) {
      if (entry.endsWith(".jar") && !new File(entry).isDirectory()) {
        try {
          new ZipFile(entry).close();
        } catch (IOException e) {
          advice.append(" Java cannot open %s (%s).".formatted(entry, e));
        }
      }
    }
    return advice.toString();
  }
}
