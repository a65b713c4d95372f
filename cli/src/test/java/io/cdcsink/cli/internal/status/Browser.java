package io.cdcsink.cli.internal.status;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/** Headless Chromium, through the chromedriver on the PATH. */
final class Browser implements AutoCloseable {
  private final Program driver;
  private String session = "session";

  Browser() throws IOException {
    driver = new Program("successfully on port (\\d+)", "chromedriver", "--port=0");
  }

  void open(String url) throws Exception {
    var flags =
        new ArrayList<>(
            List.of(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--disable-dev-shm-usage",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync"));
    if (System.getProperty("user.name").equals("root")) {
      flags.add("--no-sandbox"); // It does not start as root otherwise.
    }
    var wanted =
        Map.of(
            "goog:chromeOptions",
            Map.of("args", flags),
            "goog:loggingPrefs",
            Map.of("browser", "WARNING"));
    session +=
        "/"
            + call("", Map.of("capabilities", Map.of("alwaysMatch", wanted)))
                .get("sessionId")
                .asText();
    call("/url", Map.of("url", url));
  }

  JsonNode evaluate(String expression) throws Exception {
    return call("/execute/sync", Map.of("script", "return " + expression, "args", List.of()));
  }

  /** What a reader sees in the elements that match. */
  String text(String selector) throws Exception {
    return evaluate(
            "[...document.querySelectorAll('%s')].map(e => e.innerText).join('\\n')"
                .formatted(selector))
        .asText();
  }

  /** Script errors, failed requests and what the page's policy refused. */
  JsonNode complaints() throws Exception {
    return call("/se/log", Map.of("type", "browser"));
  }

  /** What axe-core finds against WCAG and its best practices. */
  JsonNode accessibilityFaults() throws Exception {
    if (!evaluate("'axe' in window").asBoolean()) {
      try (InputStream axe = Browser.class.getResourceAsStream("/axe.min.js")) {
        devTools("Runtime.evaluate", Map.of("expression", new String(axe.readAllBytes(), UTF_8)));
      }
    }
    return evaluate(
        "axe.run({preload: false}).then(found => found.violations.flatMap("
            + "rule => rule.nodes.map(node => `${rule.id} ${node.target}: ${node.failureSummary}`)))");
  }

  /** Presses a key, such as "Tab", whose code is that of Windows. */
  void press(String key, int code) throws Exception {
    for (String type : List.of("rawKeyDown", "keyUp")) {
      devTools(
          "Input.dispatchKeyEvent",
          Map.of("type", type, "key", key, "windowsVirtualKeyCode", code));
    }
  }

  /** Touches the middle of an element. */
  void tap(String selector) throws Exception {
    JsonNode middle =
        evaluate(
            ("(e => { e.scrollIntoView(); const box = e.getBoundingClientRect();"
                    + " return {x: box.x + box.width / 2, y: box.y + box.height / 2}; })"
                    + "(document.querySelector('%s'))")
                .formatted(selector));
    devTools(
        "Input.dispatchTouchEvent", Map.of("type", "touchStart", "touchPoints", List.of(middle)));
    devTools("Input.dispatchTouchEvent", Map.of("type", "touchEnd", "touchPoints", List.of()));
  }

  /** {@code scheme} is "light" or "dark". */
  void become(int width, int height, String scheme) throws Exception {
    devTools(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
    devTools(
        "Emulation.setEmulatedMedia",
        Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
  }

  void screenshot(Path file) throws Exception {
    Files.write(
        file,
        Base64.getDecoder()
            .decode(devTools("Page.captureScreenshot", Map.of()).get("data").asText()));
  }

  private JsonNode devTools(String command, Map<String, ?> parameters) throws Exception {
    return call("/goog/cdp/execute", Map.of("cmd", command, "params", parameters));
  }

  private JsonNode call(String path, Map<String, ?> body) throws Exception {
    var response =
        Http.send("POST", driver.url() + session + path, Http.JSON.writeValueAsString(body));
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return Http.JSON.readTree(response.body()).get("value");
  }

  @Override
  public void close() {
    driver.close();
  }
}
