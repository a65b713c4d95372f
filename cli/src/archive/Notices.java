import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPath;
import javax.xml.xpath.XPathFactory;
import org.w3c.dom.Document;

/**
 * Writes the archive's third-party notices. The build runs this file with three arguments: the file
 * that holds the archive's class path, Maven's local repository, and the file to write.
 */
final class Notices {
  private static final Pattern LEGAL_FILE =
      Pattern.compile("(?i)(.*/)?[^/]*(licen[cs]e|notice|copying)[^/]*(?<!\\.class)");
  private static final XPath XPATH = XPathFactory.newInstance().newXPath();
  private static final String INTRODUCTION =
      """
      Third-party notices

      The folder lib holds these libraries, unmodified. Each is listed with its Maven coordinates,
      under which its source is published, and with the licences that its POM declares. The licence
      and notice files that the jars contain follow the list.
      """;

  private Notices() {}

  public static void main(String[] args) throws Exception {
    Path repository = Path.of(args[1]);
    List<Path> jars =
        Stream.of(Files.readString(Path.of(args[0])).strip().split(File.pathSeparator))
            .map(Path::of)
            // Our own modules come from the build's folders, or from the repository once installed.
            .filter(jar -> jar.startsWith(repository))
            .filter(jar -> !jar.startsWith(repository.resolve("io/cdcsink")))
            .sorted(Comparator.comparing(Path::getFileName))
            .toList();

    var notices = new StringBuilder(INTRODUCTION);
    Map<String, Set<String>> placesByText = new LinkedHashMap<>();
    for (Path jar : jars) {
      Path folder = repository.relativize(jar.getParent());
      String group = folder.getParent().getParent().toString().replace(File.separatorChar, '.');
      String artifact = folder.getParent().getFileName().toString();
      String version = folder.getFileName().toString();
      notices.append("\n%s\n  %s:%s:%s\n".formatted(jar.getFileName(), group, artifact, version));
      for (String licence : licences(repository, group, artifact, version)) {
        notices.append("  Licence: ").append(licence).append('\n');
      }
      collectLegalFiles(jar, placesByText);
    }
    String rule = "=".repeat(80);
    placesByText.forEach(
        (text, places) ->
            notices.append(String.join("\n", "", rule, String.join("\n", places), rule, text, "")));
    Files.writeString(Path.of(args[2]), notices);
  }

  /** The licences of the artifact's POM, or else of the nearest parent POM that declares any. */
  private static List<String> licences(
      Path repository, String group, String artifact, String version) throws Exception {
    Path folder = repository.resolve(Path.of(group.replace('.', '/'), artifact, version));
    Document pom =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(folder.resolve(artifact + "-" + version + ".pom").toFile());
    List<String> licences = new ArrayList<>();
    int count = Integer.parseInt(text(pom, "count(/project/licenses/license)"));
    for (int i = 1; i <= count; i++) {
      String licence = "/project/licenses/license[" + i + "]";
      licences.add((text(pom, licence + "/name") + " " + text(pom, licence + "/url")).strip());
    }
    String parent = text(pom, "/project/parent/artifactId");
    return count > 0 || parent.isEmpty()
        ? licences
        : licences(
            repository,
            text(pom, "/project/parent/groupId"),
            parent,
            text(pom, "/project/parent/version"));
  }

  private static String text(Document pom, String path) throws Exception {
    return XPATH.evaluate("normalize-space(" + path + ")", pom);
  }

  private static void collectLegalFiles(Path jar, Map<String, Set<String>> placesByText)
      throws IOException {
    try (var zip = new ZipFile(jar.toFile())) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        if (LEGAL_FILE.matcher(entry.getName()).matches()) {
          String text = new String(zip.getInputStream(entry).readAllBytes(), UTF_8).strip();
          placesByText
              .computeIfAbsent(text, unseen -> new TreeSet<>())
              .add(jar.getFileName() + ": " + entry.getName());
        }
      }
    }
  }
}
