package io.cdcsink.cli.internal.init;

import io.cdcsink.database.internal.outline.Outline;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A first pipeline file, from a source's URL and its destinations'. */
final class StarterFile {
  private final ServerUrl from;
  private final List<Destination> sinks = new ArrayList<>();
  private final List<String> wanted;

  StarterFile(String from, List<String> to, List<String> wanted, Map<String, String> environment) {
    this.from = new ServerUrl(from, "source", environment);
    this.wanted = wanted;
    if (!this.from.scheme.matches("(.*:)?(postgres(ql)?|mysql|mariadb)")) {
      throw new IllegalArgumentException(
          "--from takes a URL that begins with postgresql://, mysql:// or mariadb://");
    }
    for (String url : to) {
      sinks.add(
          Destination.of(
              url, name -> sinks.stream().anyMatch(sink -> sink.name().equals(name)), environment));
    }
  }

  /** The environment's variables that the file needs. */
  List<String> variables() {
    return Stream.concat(Stream.of(from), sinks.stream().map(Destination::url))
        .flatMap(url -> url.variables().stream())
        .toList();
  }

  /** Reads the catalogs, and blocks. */
  List<String> lines() {
    Outline source = from.outline();
    var tables =
        new ChosenTables(source, wanted, sinks.stream().anyMatch(Destination::ignoresLetterCase));
    String name =
        YamlText.unused(
            YamlText.slug(source.database()) + "_" + YamlText.slug(sinks.get(0).kind()),
            source.slots()::contains);
    List<String> lines = new ArrayList<>();
    lines.add("# yaml-language-server: $schema=pipeline.schema.json");
    lines.add("# For completion in an editor: cdcsink schema > pipeline.schema.json");
    lines.add("# Next: cdcsink check FILE, then cdcsink run FILE");
    lines.addAll(List.of("name: " + name, "source:", "  debezium:"));
    lines.addAll(from.keys("    "));
    if (from.scheme.contains("postgres")) {
      lines.add("    # The server keeps its log for this slot until you drop the slot.");
    }
    lines.add("    slot: " + name);
    lines.addAll(tables.lines());
    var document = new JoinedDocument(tables);
    lines.add("sinks:");
    sinks.forEach(sink -> lines.addAll(sink.lines(from, source, tables, document.name())));
    lines.add("deadLetters: {file: " + name + "-dead-letters.jsonl}");
    lines.addAll(PersonalColumns.suggestion(tables));
    lines.addAll(document.suggestion());
    return lines;
  }
}
