package io.cdcsink.operations.internal.connector;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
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
      // PowerShell's > writes UTF-16, whose byte-order mark begins with 0xFE or 0xFF.
      boolean isUtf16 = bytes.length > 0 && (bytes[0] & 0xFE) == 0xFE;
      String text = new String(bytes, isUtf16 ? UTF_16 : UTF_8).replaceFirst("^\uFEFF", "");
      if (text.strip().matches("(?s)[{\\[/].*")) {
        JsonNode root = JSON.readTree(text);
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
          "%s is not valid JSON%s."
              .formatted(file, place == null ? "" : ", at line " + place.getLineNr()));
    } catch (NoSuchFileException e) {
      throw new SetupException("There is no file " + file + ".");
    } catch (IOException | IllegalArgumentException e) {
      throw new SetupException("Cannot read %s (%s).".formatted(file, e));
    }
    if (!settings.getOrDefault("connector.class", "").matches("[\\w.]+")) {
      throw new SetupException(
          file
              + " has no connector.class. Give one connector's JSON, bare or under \"config\", or its properties.");
    }
    return settings;
  }

  private static String text(JsonNode value) {
    return value.isArray()
        ? value.valueStream().map(JsonNode::asText).collect(joining(","))
        : value.asText().strip();
  }
}
