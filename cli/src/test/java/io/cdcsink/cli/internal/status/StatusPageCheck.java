package io.cdcsink.cli.internal.status;

import static io.cdcsink.cli.internal.status.Program.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.testkit.TestChange;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The page in a real browser. Needs chromedriver, and leaves screenshots in target/. */
class StatusPageCheck {
  private static final String HOSTILE =
      "</bdi><img src=x onerror=\"document.title='run'\">" + "w".repeat(80);

  @Test
  void followsAnOutageADeadLetterACleanStopARestartAndAFailure(@TempDir Path folder)
      throws Exception {
    try (var run = new LiveRun(folder);
        var browser = new Browser()) {
      run.publishOrders(40);
      // A browser that is starting can starve a run that is connecting.
      patiently().until(() -> run.cache.rows("orders").size() == 40);
      browser.open(run.url());
      sees(browser, "h1, #state, #problems", run.name + "\nup", "Every copy is keeping up");
      sees(browser, "#tables", "orders\n40 changes", "insert40");
      looksRight(browser, "healthy", "light", 1280);

      followAnOutage(run, browser);
      readAChartByKeyboardAndByTouch(browser);
      followADeadLetter(run, browser);
      assertThat(browser.complaints()).isEmpty();

      run.stop();
      sees(browser, "#state, #problems", "stopped", "cleanly", "cdcsink run " + run.file);
      looksRight(browser, "stopped", "dark", 1280);

      run.startAgain();
      sees(browser, "#totals", "nothing is waiting", "waiting\n2\n0 written in this run");
      sees(browser, "#problems", "cache and steady may be wrong: 2 dead letters wait");

      run.kill();
      sees(browser, "#state, #problems", "unreachable", "as of", "2 dead letters wait");
      sees(browser, "#totals", "Worst lag\nunknown");
      looksRight(browser, "killed", "light", 1280);

      run.startAgain();
      sees(browser, "#state", "running");
      run.publishTruncate("orders");
      sees(browser, "#state, #problems", "failed", "truncated", "cdcsink run " + run.file);
      assertThat(run.awaitExit()).isOne();
      sees(browser, "#totals", "Worst lag\nunknown");
      assertThat(browser.text("#state")).isEqualTo("failed");
      looksRight(browser, "failed", "light", 360);
    }
  }

  private static void followAnOutage(LiveRun run, Browser browser) throws Exception {
    run.cache.kill();
    run.publishOrders(1200);

    sees(browser, "#problems", "cache is late: its destination", "Why", "Redis", "Since", "Do");
    sees(browser, ".sink-down", "cache", "1,200");
    sees(browser, "#lag-records .legend", "cache1,200");
    assertThat(browser.text("#problems")).containsPattern("\\d\\d:\\d\\d:\\d\\d [A-Z]+.*, for ");
    assertThat(
            browser
                .evaluate("document.querySelector('#lag-records path').getBBox().height")
                .asInt())
        .isGreaterThan(50);
    looksRight(browser, "outage", "light", 1280);
    looksRight(browser, "outage", "dark", 360);

    run.cache.restart();

    sees(browser, "#problems", "Every copy is keeping up");
    sees(browser, "#outages", "sink cache", "lasted", "from", "to");
  }

  private static void readAChartByKeyboardAndByTouch(Browser browser) throws Exception {
    // After the two links comes the first chart.
    for (int i = 0; i < 3; i++) {
      browser.press("Tab", 9);
    }
    browser.press("Home", 36);
    browser.press("ArrowRight", 39);
    assertThat(browser.evaluate("document.activeElement.ariaValueNow").asText()).isEqualTo("1");
    sees(browser, "#lag-records .legend", "cache", "at ");

    browser.tap("#throughput .plot");
    sees(browser, "#throughput .legend", "records read", "at ");
    browser.evaluate("scrollTo(0, 0)");
  }

  private static void followADeadLetter(LiveRun run, Browser browser) throws Exception {
    TestChange update = TestChange.update(HOSTILE, 1);
    run.publish(update.at(2), update.at(2), update.at(1), TestChange.delete(HOSTILE, 2));
    run.publishBadChange(HOSTILE);

    sees(browser, "#tables", HOSTILE + "\n5 changes", "update3", "delete1");
    sees(browser, "#problems", "may be wrong", "no key", "dead-letters redrive " + run.file);
    sees(browser, "#queue, #waiting", "dead.jsonl", HOSTILE, "such as");
    sees(browser, "#dead-letters", HOSTILE, "no key", "id ");
    assertThat(browser.evaluate("document.querySelectorAll('main img').length").asInt()).isZero();
    assertThat(browser.text("body")).doesNotContain(LiveRun.SECRET);
    looksRight(browser, "dead-letter", "dark", 1280);
  }

  private static void sees(Browser browser, String selector, String... texts) {
    patiently().untilAsserted(() -> assertThat(browser.text(selector)).containsSubsequence(texts));
  }

  private static void looksRight(Browser browser, String name, String scheme, int width)
      throws Exception {
    browser.become(width, 1500, scheme);
    String overflow = "document.documentElement.scrollWidth - document.documentElement.clientWidth";
    patiently().untilAsserted(() -> assertThat(browser.evaluate(overflow).asInt()).isZero());
    int red =
        browser
            .evaluate("+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
            .asInt();
    assertThat(red < 128 ? "dark" : "light").isEqualTo(scheme);
    browser.screenshot(Path.of("target", "status-" + name + "-" + scheme + ".png"));
    assertThat(browser.accessibilityFaults()).isEmpty();
  }
}
