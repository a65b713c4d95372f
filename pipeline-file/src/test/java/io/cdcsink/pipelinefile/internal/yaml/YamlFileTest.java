package io.cdcsink.pipelinefile.internal.yaml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.config.ConfigException;
import io.cdcsink.config.ConfigKey;
import io.cdcsink.config.ConfigType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Values, as people type and paste them. */
class YamlFileTest {
  @TempDir Path folder;

  private String read(String typed) throws IOException {
    Path file =
        Files.writeString(folder.resolve("p.yaml"), "---\nvalue: " + typed.replace(';', '\n'));
    var key = new ConfigKey("value", ConfigType.Scalar.TEXT, "");
    return YamlFile.read(file, Map.of("SECRET", "hunter2"), List.of(key)).required("value").text();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "! row.deleted | line 2: YAML drops a leading !",
        "!row.deleted | line 2: YAML drops a leading !",
        "!secret hunter2 | line 2: YAML drops a leading !",
        "“hunter2” | line 2: curly quotes",
        "‘${SECRET}’ | line 2: curly quotes",
        "hunter2\u00A0# note | line 2: it has a no-break",
        "hunter2\u200B | line 2: it has a no-break or zero-width space",
        "${SECRET:hunter2} | line 2: write a variable as",
        "${SECRET:?required} | line 2: write a variable as",
        "a;---;value: b | line 3: a second YAML document"
      })
  void whatWouldBeMisreadIsRefused(String typed, String message) {
    assertThatThrownBy(() -> read(typed))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining("hunter2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "'! row.deleted' | ! row.deleted",
        "!!str 7 | 7",
        "'“a\u00A0b”' | “a\u00A0b”",
        "Zoë’s # a\u00A0note | Zoë’s",
        "${SECRET} # ${OTHER:x} | hunter2",
        "$${SECRET:x} | ${SECRET:x}",
        "${file:/a:b} | ${file:/a:b}"
      })
  void whatIsMeantIsKept(String typed, String value) throws IOException {
    assertThat(read(typed)).isEqualTo(value);
  }
}
