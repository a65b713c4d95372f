package io.cdcsink.operations.internal.connector;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.cdcsink.failure.SetupException;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;

/** Reads a connector's settings. No message quotes the file, which holds a password. */
final class ConnectorFile {
  private static final int MAX_BYTES = 1 << 20;
  private static final JsonMapper JSON =
      JsonMapper.builder()
          .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_TRAILING_COMMA)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build();

  private ConnectorFile() {}

  /** From JSON, bare or under "config", or from properties. Throws a SetupException. */
  static Map<String, String> read(Path file) {
    Map<String, String> settings = new TreeMap<>();
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new SetupException(file + " is larger than 1 MiB, so it is no connector's file.");
      }
      String text = new String(bytes, UTF_8).replaceFirst("^\uFEFF", "");
      // JSON opens before any word, and properties begin with a word or a comment.
      if (text.matches("(?s)[^\\w#!]*[{\\[/].*")) {
        JsonNode root = JSON.readTree(bytes);
        for (var setting : (root.has("config") ? root.get("config") : root).properties()) {
          if (!setting.getValue().isNull()) {
            settings.put(setting.getKey().strip(), text(setting.getValue()));
          }
        }
      } else {
        var properties = new Properties();
        properties.load(new StringReader(text));
        properties.forEach(
            (name, value) -> settings.put(name.toString(), value.toString().strip()));
      }
    } catch (JsonProcessingException e) {
      JsonLocation place = e.getLocation();
      throw new SetupException(
          "%s is not one valid JSON object%s. Look for a stray comma or brace, a # comment, curly quotes or a no-break space."
              .formatted(file, place == null ? "" : ", at line " + place.getLineNr()));
    } catch (NoSuchFileException e) {
      throw new SetupException("There is no file " + file + ".");
    } catch (IllegalArgumentException e) {
      throw new SetupException(
          file + " has a backslash that starts no escape. In a path, write \\\\ or /.");
    } catch (IOException e) {
      throw new SetupException("Cannot read %s (%s).".formatted(file, e));
    }
    if (settings.getOrDefault("connector.class", "").isEmpty()) {
      throw new SetupException(
          file
              + " has no connector.class. Give one connector's properties in UTF-8, or its JSON, bare or under"
              + " \"config\", with no command, list or Strimzi resource around it. Kafka Connect serves that"
              + " JSON at /connectors/NAME/config.");
    }
    return settings;
  }

  private static String text(JsonNode value) {
    return value.isArray()
        ? value.valueStream().map(JsonNode::asText).collect(joining(","))
        : value.asText().strip();
  }
}
