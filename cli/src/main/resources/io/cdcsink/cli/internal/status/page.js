// Asks the run how it is doing every second, and shows the answer.

import { chart, NUMBERS, SECONDS } from "./chart.js";
import { bar, byId, html, legendItem, show } from "./dom.js";
import { ago, clock, count, duration, plural, rate } from "./words.js";

const SAMPLES_PER_RATE = 3;
const TONES = { up: "good", down: "bad", failed: "bad", unreachable: "bad" };
const OPERATIONS = { snapshot: "c5", insert: "c2", update: "c0", delete: "c1", truncate: "c3" };
const OUTCOMES = { applied: "applied", superseded: "superseded", filtered: "filtered", replayed: "replayed", stale: "stale", deadLettered: "dead letters" };

const drawLagRecords = chart(byId("lag-records"), NUMBERS, count);
const drawLagTime = chart(byId("lag-time"), SECONDS, duration);
const drawThroughput = chart(byId("throughput"), NUMBERS, rate);
const drawDropped = chart(byId("dropped"), NUMBERS, rate);

const sinkColour = (i) => `c${i % 6}`;
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const pill = (state) => html("span", `pill ${TONES[state] ?? "waiting"}`, state);

/** By how much a count grew a second, at each sample. */
function rates(history, counted) {
  return history.map((_, i) => {
    const from = Math.max(0, i - SAMPLES_PER_RATE);
    const [earlier, sample] = [history[from], history[from + SAMPLES_PER_RATE] ?? history.at(-1)];
    const seconds = (sample.time - earlier.time) / 1000;
    return seconds > 0 ? (counted(sample) - counted(earlier)) / seconds : 0;
  });
}

function showState(pipeline, state, ...notice) {
  document.title = `${state} · ${pipeline}`;
  show(byId("pipeline"), pipeline);
  show(byId("state"), pill(state));
  show(byId("notice"), notice[0] && html("p", "notice", ...notice));
  document.body.classList.toggle("unreachable", state === "unreachable");
}

function showTotals(run) {
  const most = (of) => Math.max(...run.sinks.map(of));
  const lag = most((sink) => sink.lagRecords);
  const replayed = most((sink) => sink.counts.replayed);
  const stale = most((sink) => sink.counts.stale);
  const newest = run.recentDeadLetters[0];
  const total = (name, figure, detail) =>
    html("div", "card total", html("span", "", name), html("strong", "", figure), html("span", "", detail));
  show(
    byId("totals"),
    total("Worst lag", duration(most((sink) => sink.lagMillis) / 1000), lag ? `${plural(lag, "record")} behind` : "nothing is waiting"),
    total("Records read", `${rate(rates(run.history, (sample) => sample.records).at(-1))} /s`, `${count(run.records)} in all`),
    total("Replays dropped", count(replayed + stale), `${count(replayed)} replayed, ${count(stale)} stale`),
    total("Dead letters", count(run.deadLetters), newest ? `the last ${ago(newest.time, run.time)}` : "none in this run"),
  );
}

function sinkCard(sink, i, run) {
  const fact = (name, value) => html("div", "", html("dt", "", name), html("dd", "", value));
  const usage = Math.min(1, sink.bufferUsage);
  // Before and after a run nothing is written, so nothing is known of its destinations.
  const state = !sink.up ? "down" : { starting: "starting", stopped: "stopped", failed: "stopped" }[run.state] ?? "up";
  return html(
    "article",
    `card sink ${state}`,
    html("h2", "", legendItem(sinkColour(i), sink.name), pill(state)),
    html("dl", "",
      fact("lag, records", count(sink.lagRecords)),
      fact("lag, time", duration(sink.lagMillis / 1000)),
      html("div", "", html("dt", "", "buffer"), html("dd", "buffer", `${count(usage * 100)}%`, bar([[sinkColour(i), usage]]))),
      ...Object.entries(OUTCOMES).map(([outcome, name]) => fact(name, count(sink.counts[outcome])))),
    sink.lastError
      ? html("p", "error", html("b", "", `Last error, ${ago(sink.lastErrorTime, run.time)}: `), html("bdi", "", sink.lastError))
      : html("p", "error", "No outage in this run."),
    !sink.up && usage === 1 && html("p", "error", "Its buffer is full, so reading has paused for every sink."),
  );
}

function showCharts({ history, sinks }) {
  const times = history.map((sample) => sample.time);
  const perSink = (values) => sinks.map((sink, i) => ({ name: sink.name, colour: sinkColour(i), values: values(i) }));
  drawLagRecords(times, perSink((i) => history.map((sample) => sample.sinks[i].lagRecords)));
  drawLagTime(times, perSink((i) => history.map((sample) => sample.sinks[i].lagMillis / 1000)));
  drawThroughput(times, [
    ...perSink((i) => rates(history, (sample) => sample.sinks[i].applied)),
    { name: "records read", colour: "grey", values: rates(history, (sample) => sample.records) },
  ]);
  drawDropped(times, perSink((i) => rates(history, (sample) => sample.sinks[i].dropped)));
}

function tableItem({ name, operations }) {
  const total = sum(Object.values(operations));
  const present = Object.keys(OPERATIONS).filter((operation) => operations[operation]);
  return html(
    "li",
    "",
    html("div", "line", html("bdi", "name", name), html("span", "", plural(total, "change"))),
    bar(present.map((operation) => [OPERATIONS[operation], operations[operation] / total])),
    html("div", "legend", ...present.map((operation) => legendItem(OPERATIONS[operation], operation, count(operations[operation])))),
  );
}

function deadLetterItem(letter, run) {
  return html(
    "li",
    "",
    html("div", "line", html("bdi", "name", letter.table ?? "Not decoded"), html("span", "", ago(letter.time, run.time))),
    html("p", "", html("bdi", "", letter.reason)),
    html("p", "where", html("bdi", "", letter.sink ? `sink ${letter.sink}` : "every sink"), " · ", html("bdi", "", letter.position)),
  );
}

function noticeItem(notice, run) {
  return html(
    "li",
    "",
    html("div", "line", html("bdi", "name", notice.table), html("span", "", ago(notice.time, run.time))),
    html("p", "", html("bdi", "", notice.message)),
  );
}

function showList(id, items, ifEmpty) {
  show(byId(id), ...(items.length ? items : [html("li", "empty", ifEmpty)]));
}

function showRun(run) {
  document.querySelector("main").hidden = false;
  const outlook = run.state === "down" && ". The pipeline keeps trying, and goes on by itself when that ends.";
  showState(run.pipeline, run.state, run.reason && html("bdi", "", run.reason), outlook);
  show(byId("elapsed"), `running for ${duration(Math.round(run.elapsedMillis / 1000))}`);
  byId("migrations").hidden = !run.notices.length;
  show(byId("notices"), ...run.notices.map((notice) => noticeItem(notice, run)));
  showTotals(run);
  show(byId("sinks"), ...run.sinks.map((sink, i) => sinkCard(sink, i, run)));
  showCharts(run);
  // A record that cannot be decoded has no table or operation, and shows as a dead letter.
  const tables = run.tables.filter((table) => !table.operations["(unknown)"]);
  showList("tables", tables.map(tableItem), "No change has been finished yet.");
  showList("dead-letters", run.recentDeadLetters.map((letter) => deadLetterItem(letter, run)), "None in this run.");
}

function showUnreachable(last) {
  show(byId("elapsed"));
  showState(
    last?.pipeline ?? "cdcsink",
    "unreachable",
    html("b", "", "The pipeline cannot be reached."),
    " It may have ended. This page keeps asking.",
    last && ` What is below is as of ${clock(last.time)}.`,
    last?.reason && html("bdi", "", ` It last said: ${last.reason}`),
  );
}

async function ask() {
  const response = await fetch("page.json", { signal: AbortSignal.timeout(5000) });
  return response.ok ? response.json() : null;
}

async function refresh(last) {
  const run = await ask().catch(() => null);
  setTimeout(refresh, 1000, run ?? last);
  if (run) {
    showRun(run);
  } else {
    showUnreachable(last);
  }
}

refresh(null);
