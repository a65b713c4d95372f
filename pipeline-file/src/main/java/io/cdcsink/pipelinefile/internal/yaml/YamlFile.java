package io.cdcsink.pipelinefile.internal.yaml;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.config.ConfigException;
import io.cdcsink.config.ConfigKey;
import io.cdcsink.config.ConfigType;
import io.cdcsink.config.Section;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.DocumentStartEvent;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * A YAML file with <code>${NAME}</code> and <code>${NAME:-default}</code> in it. Each is swapped
 * for a marker before parsing and filled in after, so that a value stays text whatever it holds,
 * and one in a comment need not be set.
 */
public final class YamlFile {
  private static final int MAX_BYTES = 1 << 20;
  private static final Pattern VARIABLE =
      Pattern.compile("\\$(\\$)?\\{([A-Za-z_]\\w*)(?::-([^}\\r\\n]*)|([:?-][^}\\r\\n]*))?}");
  private static final Pattern INVISIBLE = Pattern.compile("[\\u00A0\\u202F\\u200B\\uFEFF]");
  private static final Pattern CURLY_QUOTE = Pattern.compile("[\\u2018-\\u201F]");
  private static final Pattern MARKER = Pattern.compile("\uE000(\\d{1,6})\uE001");

  private final Path path;
  private final Map<String, String> environment;
  private final List<MatchResult> variables = new ArrayList<>();
  private final ConfigType type;
  private final Node document;

  YamlFile(Path path, Map<String, String> environment, List<ConfigKey> keys) {
    this.path = path;
    this.environment = environment;
    type = new ConfigType.SectionOf(keys);
    document = parse(markVariables(text()));
  }

  /** The top level of the file, which may hold only these keys. */
  public static Section read(Path path, Map<String, String> environment, List<ConfigKey> keys) {
    return new YamlFile(path, environment, keys).root();
  }

  Section root() {
    return document().section();
  }

  YamlSetting document() {
    return new YamlSetting(this, document, type, "the file", 1);
  }

  ConfigException error(int line, String problem) {
    return new ConfigException(path + ", line " + line + ": " + problem);
  }

  Path path() {
    return path;
  }

  private String text() {
    try (InputStream in = Files.newInputStream(path)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new ConfigException(path + " is larger than 1 MiB, so it is no pipeline file.");
      }
      var text = new StringWriter();
      new UnicodeReader(new ByteArrayInputStream(bytes)).transferTo(text);
      return text.toString();
    } catch (NoSuchFileException e) {
      throw new ConfigException("There is no file " + path + ".");
    } catch (CharacterCodingException e) {
      throw new ConfigException(path + " is not UTF-8 text. Save it as UTF-8.");
    } catch (IOException e) {
      throw new ConfigException("Cannot read " + path + " (" + e + ").");
    }
  }

  private String markVariables(String text) {
    return VARIABLE
        .matcher(text)
        .replaceAll(
            variable -> {
              variables.add(((Matcher) variable).toMatchResult());
              return "\uE000" + (variables.size() - 1) + "\uE001";
            });
  }

  private Node parse(String text) {
    var options = new LoaderOptions();
    options.setMergeOnCompose(true);
    try {
      var yaml = new Yaml(options);
      Iterator<Node> documents = yaml.composeAll(new StringReader(text)).iterator();
      if (!documents.hasNext()) {
        throw new ConfigException(path + " is empty. A pipeline needs a source and sinks.");
      }
      Node root = documents.next();
      refuseMisreadings(yaml.parse(new StringReader(text)));
      return root;
    } catch (MarkedYAMLException e) {
      int pasted = text.indexOf('\u00A0');
      if (pasted >= 0
          && pasted <= requireNonNullElse(e.getProblemMark(), e.getContextMark()).getIndex()) {
        throw error(
            (int) text.substring(0, pasted + 1).lines().count(),
            "not valid YAML: it has a no-break space, as text from a web page can. Type a plain one.");
      }
      // SnakeYAML's own message quotes the line, which may hold a password.
      Mark mark = requireNonNullElse(e.getProblemMark(), e.getContextMark());
      String opened =
          e.getContextMark() == null || e.getContextMark().getLine() == mark.getLine()
              ? ""
              : " (%s from line %d)".formatted(e.getContext(), e.getContextMark().getLine() + 1);
      String problem = e.getProblem().replaceFirst("(undefined alias|escape character).*", "$1");
      throw error(
          mark.getLine() + 1,
          "not valid YAML: "
              + problem
              + opened
              + ". Indent with spaces, and put a value with { } : # * or \\ in 'single quotes'.");
    } catch (YAMLException e) {
      throw new ConfigException(path + " is not valid YAML: " + e.getMessage());
    }
  }

  /** Refuses valid YAML that does not mean what it seems to. Nodes no longer show a lone "!". */
  private void refuseMisreadings(Iterable<Event> events) {
    int documents = 0;
    for (Event event : events) {
      int line = event.getStartMark().getLine() + 1;
      if (event instanceof DocumentStartEvent && ++documents > 1) {
        throw error(line, "a second YAML document starts here. Remove the --- or split the file.");
      }
      if (!(event instanceof ScalarEvent scalar)) {
        continue;
      }
      if (scalar.getTag() != null && !scalar.getTag().startsWith(Tag.PREFIX)) {
        throw error(
            line,
            "YAML drops a leading ! as a tag. Put the value in 'single quotes', or remove the tag.");
      }
      if (scalar.isPlain() && CURLY_QUOTE.matcher(scalar.getValue()).lookingAt()) {
        throw error(line, "curly quotes would be part of the value. Type straight ones.");
      }
      if (scalar.isPlain() && INVISIBLE.matcher(scalar.getValue()).find()) {
        throw error(
            line,
            "it has a no-break or zero-width space, as text from a web page can. Type a plain one, or put the value in quotes.");
      }
    }
  }

  String expand(String scalar, int line) {
    return MARKER
        .matcher(scalar)
        .replaceAll(marker -> Matcher.quoteReplacement(valueOf(marker, line)));
  }

  private String valueOf(MatchResult marker, int line) {
    int index = Integer.parseInt(marker.group(1));
    if (index >= variables.size()) {
      return marker.group();
    }
    var variable = variables.get(index);
    if (variable.group(1) != null) {
      return variable.group().substring(1);
    }
    if (variable.group(4) != null) {
      // In lower case it is for one of Kafka's config providers, as ${file:PATH:KEY} is.
      if (variable.group(2).matches("[a-z].*")) {
        return variable.group();
      }
      throw error(line, "write a variable as ${NAME} or ${NAME:-default}, and a plain ${ as $${.");
    }
    String value = environment.get(variable.group(2));
    if (value == null && variable.group(3) == null) {
      throw error(line, "the environment variable " + variable.group(2) + " is not set.");
    }
    return value == null || (value.isEmpty() && variable.group(3) != null)
        ? variable.group(3)
        : value;
  }
}
