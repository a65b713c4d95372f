// Asks the run how it is doing every second, and shows the answer.

import { chart, NUMBERS, SECONDS } from "./chart.js";
import { bar, byId, html, legendItem, show } from "./dom.js";
import { showProblems, TONES } from "./problems.js";
import { ago, between, count, duration, figure, moment, plural, rate } from "./words.js";

const SAMPLES_PER_RATE = 3;
const OPERATIONS = { snapshot: "c5", insert: "c2", update: "c0", delete: "c1", truncate: "c3" };
const OUTCOMES = { applied: "applied", superseded: "superseded", filtered: "filtered", replayed: "replayed", stale: "stale", deadLettered: "dead letters" };

const drawLagRecords = chart(byId("lag-records"), NUMBERS, count);
const drawLagTime = chart(byId("lag-time"), SECONDS, duration);
const drawThroughput = chart(byId("throughput"), NUMBERS, rate);
const drawDropped = chart(byId("dropped"), NUMBERS, rate);

const sinkColour = (i) => `c${i % 6}`;
const seconds = (millis) => duration(millis / 1000);
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const pill = (state) => html("span", `pill ${TONES[state] ?? "waiting"}`, state);

/** By how much a count grew a second, at each sample. */
function rates(history, counted) {
  return history.map((_, i) => {
    const from = Math.max(0, i - SAMPLES_PER_RATE);
    const [earlier, sample] = [history[from], history[from + SAMPLES_PER_RATE] ?? history.at(-1)];
    const elapsed = (sample.time - earlier.time) / 1000;
    return elapsed > 0 ? (counted(sample) - counted(earlier)) / elapsed : null;
  });
}

/** The run's state in one word. The server cannot know that it is unreachable. */
function stateOf(run, isReached) {
  if (run.state === "stopped" && run.ended) return run.reason ? "finished" : "stopped";
  if (!isReached && run.state !== "failed") return "unreachable";
  if (run.state === "stopped") return "stopping";
  return run.state === "up" && run.partitions === 0 ? "standby" : run.state;
}

function showTotals(run, isLive) {
  const worst = (name) => (run.sinks.every((sink) => sink[name] == null) ? null : Math.max(...run.sinks.map((sink) => sink[name])));
  const isKnown = run.sinks.every((sink) => sink.lagKnown);
  const bounded = (value) => (value || isKnown ? value : null);
  const [lag, lagMillis] = [bounded(worst("lagRecords")), bounded(worst("lagMillis"))];
  const most = (outcome) => Math.max(...run.sinks.map((sink) => sink.counts[outcome]));
  const total = (name, value, detail) =>
    html("div", "card total", html("span", "", name), html("strong", "", value), html("span", "", detail));
  const reading = isLive ? rates(run.history, (sample) => sample.records).at(-1) : null;
  const letters = run.waitingLetters;
  const documents = isLive ? run.documents?.waiting : null;
  show(
    byId("totals"),
    total("Worst lag", figure(lagMillis, seconds, isKnown),
      lag == null ? (isLive ? "the source's end is not known" : "no longer measured") : lag ? `${figure(lag, (n) => plural(n, "record"), isKnown)} behind` : "nothing is waiting"),
    run.documents && total("Documents waiting", figure(documents, count), documents == null ? "not rendered here now" : "to be rendered or written"),
    total("Dead letters waiting", figure(letters.count, count), letters.queue ? `${count(run.deadLetters)} written in this run` : "no queue: a bad change stops the run"),
    total("Records read", figure(reading, (n) => `${rate(n)} /s`), `${count(run.records)} in all`),
    total("Replays dropped", count(most("replayed") + most("stale")), `${count(most("replayed"))} replayed, ${count(most("stale"))} stale`),
  );
}

function sinkState(sink, run, state) {
  if (["unreachable", "stalled"].includes(state)) return "unknown";
  if (!["up", "down"].includes(state)) return state === "failed" ? "stopped" : state;
  // The problems come with the most urgent first. Another component's outage only makes a sink wait.
  const problem = run.problems.find((each) => (each.sinks.length === 0 || each.sinks.includes(sink.name)) && each.kind.toLowerCase() !== "doubtful");
  if (!sink.up) return "down";
  return problem ? problem.kind.toLowerCase().replace("down", "waiting") : "up";
}

function sinkCard(sink, i, run, runState) {
  const fact = (name, value) => html("div", "", html("dt", "", name), html("dd", "", value));
  const usage = Math.min(1, sink.bufferUsage);
  const state = sinkState(sink, run, runState);
  return html(
    "article",
    `card sink sink-${state}`,
    html("h2", "", legendItem(sinkColour(i), sink.name), pill(state)),
    html("dl", "",
      fact("lag, records", figure(sink.lagRecords, count, sink.lagKnown)),
      fact("lag, time", figure(sink.lagMillis, seconds, sink.lagKnown)),
      state === "unknown"
        ? fact("buffer", "unknown")
        : html("div", "", html("dt", "", "buffer"), html("dd", "buffer", `${count(usage * 100)}%`, bar([[sinkColour(i), usage]]))),
      ...Object.entries(OUTCOMES).map(([outcome, name]) => fact(name, count(sink.counts[outcome])))),
    sink.up && sink.lastError && html("p", "error", html("b", "", `Last error, ${moment(sink.lastErrorTime, run.time)}: `), html("bdi", "", sink.lastError)),
    !sink.up && usage === 1 && html("p", "error", "Its buffer is full, so reading has paused for every sink."),
  );
}

function showCharts({ history, sinks }) {
  const times = history.map((sample) => sample.time);
  const perSink = (values) => sinks.map((sink, i) => ({ name: sink.name, colour: sinkColour(i), values: values(i) }));
  drawLagRecords(times, perSink((i) => history.map((sample) => sample.sinks[i].lagRecords)));
  drawLagTime(times, perSink((i) => history.map((sample) => sample.sinks[i].lagMillis && sample.sinks[i].lagMillis / 1000)));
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
    html("p", "where", `id ${letter.id} · `, sinkOf(letter), " · ", html("bdi", "", letter.position)),
  );
}

const sinkOf = (letter) => html("bdi", "", letter.sink ? `sink ${letter.sink}` : "every sink");

function letterGroupItem(group, run) {
  return html(
    "li",
    "",
    html("div", "line", html("bdi", "name", group.table ?? "Not decoded"), html("span", "", plural(group.count, "letter"))),
    html("p", "", html("bdi", "", group.reason)),
    html("p", "where", sinkOf(group), ` · the last at ${moment(group.last, run.time)} · such as ${group.examples.join(", ")}`),
  );
}

function outageItem({ component, reason, since, until }, run) {
  const length = until ? `lasted ${between(since, until)}` : `${between(since, run.time)} so far`;
  return html(
    "li",
    "",
    html("div", "line", html("bdi", "name", component), html("span", "", length)),
    html("p", "", html("bdi", "", reason)),
    html("p", "where", `from ${moment(since, run.time)}`, until && ` to ${moment(until, run.time)}`),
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

/** A run that cannot be reached is shown as it last was, without the figures that go stale. */
function showRun(last, isReached) {
  const state = stateOf(last, isReached);
  const forget = (sink) => ({ ...sink, lagRecords: null, lagMillis: null, lagKnown: false });
  const run = isReached ? last : { ...last, sinks: last.sinks.map(forget) };
  const worst = state === "up" && run.problems[0]?.kind.toLowerCase();
  document.title = `${worst || state} · ${run.pipeline}`;
  show(byId("pipeline"), run.pipeline);
  show(byId("state"), pill(worst ? "running" : state));
  show(byId("elapsed"), state !== "unreachable" && `${run.ended ? "ran" : "running"} for ${duration(Math.round(run.elapsedMillis / 1000))}`);
  showProblems(run, state, isReached ? run.time : Date.now());
  byId("details").hidden = run.sinks.length === 0;
  if (run.sinks.length === 0) return;
  byId("migrations").hidden = !run.notices.length;
  show(byId("notices"), ...run.notices.map((notice) => noticeItem(notice, run)));
  showTotals(run, isReached && !run.ended);
  show(byId("sinks"), ...run.sinks.map((sink, i) => sinkCard(sink, i, run, state)));
  showCharts(run);
  // A record that cannot be decoded has no table or operation, and shows as a dead letter.
  const tables = run.tables.filter((table) => !table.operations["(unknown)"]);
  showList("tables", tables.map(tableItem), "No change has been finished yet.");
  showList("outages", run.outages.toReversed().map((outage) => outageItem(outage, run)), "None in this run.");
  const letters = run.waitingLetters;
  show(byId("queue"), letters.queue && `in ${letters.queue}`);
  showList("waiting", letters.groups.map((group) => letterGroupItem(group, run)), letters.count == null ? (letters.error ?? "They are being counted.") : "None.");
  showList("dead-letters", run.recentDeadLetters.map((letter) => deadLetterItem(letter, run)), "None in this run.");
}

async function ask() {
  const response = await fetch("page.json", { signal: AbortSignal.timeout(5000) });
  return response.ok ? response.json() : null;
}

async function refresh(last) {
  const run = await ask().catch(() => null);
  setTimeout(refresh, 1000, run ?? last);
  showRun(run ?? last, run !== null);
}

refresh({ pipeline: "cdcsink", time: Date.now(), sinks: [], problems: [] });
