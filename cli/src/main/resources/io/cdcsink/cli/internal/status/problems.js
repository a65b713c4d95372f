// The top of the page: one card for each problem, or one that says why there is none.

import { byId, html, show } from "./dom.js";
import { between, duration, moment, sentence } from "./words.js";

export const TONES = { up: "good", finished: "good", down: "bad", failed: "bad", stalled: "bad", unreachable: "bad", wrong: "bad", stuck: "bad", halted: "bad", standby: "grey", stopped: "grey", unknown: "grey" };

/** An indented line is a command. */
function advice(text) {
  return text.split("\n").map((line) => (line.startsWith("  ") ? html("code", "", line.trim()) : html("p", "", line)));
}

function card({ kind, title, why, since, advice: text }, now) {
  const row = (name, ...value) => html("div", "", html("dt", "", name), html("dd", "", ...value));
  return html(
    "article",
    `card problem is-${TONES[kind.toLowerCase()] ?? "waiting"}`,
    html("h2", "", html("bdi", "", title)),
    html("dl", "",
      why && row(since ? "Why" : "Now", html("bdi", "", sentence(why))),
      since && row("Since", `${moment(since, now)}, `, html("b", "", `for ${between(since, now)}`)),
      text && row("Do", ...advice(text))),
  );
}

/** What the run's state says by itself; nothing if the problems say it all. */
function summary(run, state) {
  const again = `To start it again:\n  ${run.runCommand}`;
  const isSilent = run.problems.length === 0;
  switch (state) {
    case "unreachable":
      return {
        title: "The pipeline cannot be reached, so nothing is known of its copies",
        why: `It did not say that it was ending: it may have been killed, or the network is down. What is below is as of ${moment(run.time, Date.now())}`,
        since: run.time,
        advice: run.runCommand && `This page keeps asking. If the process is gone, start it again:\n  ${run.runCommand}`,
      };
    case "finished":
      return { title: "The run has finished", why: "It read its source to the end, and committed its checkpoints", since: run.since };
    case "stopped":
      return { title: "The pipeline was stopped, and no copy is being updated", why: "It was asked to stop, and did so cleanly. Nothing is lost", since: run.since, advice: again };
    case "stopping":
      return { title: "The pipeline is stopping", why: "It is finishing the changes that it has read", since: run.since };
    case "starting":
      return { title: "The pipeline is starting", why: "It is connecting, and waits for its partitions", since: run.since };
    case "standby":
      return { title: "This instance is a standby", why: run.reason || "It has no partition now: other instances have them all, or they are being reassigned" };
    case "up": {
      const { count, error } = run.waitingLetters;
      if (count == null && error) return { kind: "late", title: "Whether dead letters wait is unknown", why: error };
      if (!isSilent) return null;
      if (count == null || run.sinks.some((sink) => !sink.lagKnown)) {
        return { kind: "unknown", title: "No problem is known", why: count == null ? "The dead letters are being counted" : "This instance cannot tell the whole lag" };
      }
      const lag = Math.max(...run.sinks.map((sink) => sink.lagMillis)) / 1000;
      return { title: "Every copy is keeping up", why: `${lag ? `None is more than ${duration(Math.ceil(lag))} behind` : "None is behind"}, and no dead letter waits` };
    }
    default:
      return null;
  }
}

export function showProblems(run, state, now) {
  const own = summary(run, state);
  const isStale = state === "unreachable";
  // A copy that was wrong stays so, but an outage may have passed.
  const problems = run.problems.filter((problem) => !isStale || ["wrong", "halted", "doubtful"].includes(problem.kind.toLowerCase()));
  const all = [own && { kind: state, ...own }, ...problems].filter(Boolean);
  show(byId("problems"), ...all.map((problem) => card(problem, now)));
  show(byId("announcement"), all.map((problem) => problem.title).join(". "));
}
