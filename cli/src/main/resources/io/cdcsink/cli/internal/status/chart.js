// A line chart over time. Its legend shows the newest values, or those at a time that was
// picked with the pointer, a tap or the arrow keys. A value that is null is unknown, and leaves a gap.

import { html, legendItem, show, svg } from "./dom.js";
import { clock, duration, figure as orUnknown, short } from "./words.js";

const HEIGHT = 150;
const TOP = 8;
const BOTTOM = HEIGHT - 22;
const LEFT = 52;
const SHORTEST_MILLIS = 60_000;
const KEYS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -30, PageUp: 30, Home: -Infinity, End: Infinity };

// How an axis is labelled, and the round steps between its lines.
const DECIMAL = Array.from({ length: 15 }, (_, power) => [1, 2, 5].map((step) => step * 10 ** power)).flat();
export const NUMBERS = { label: short, steps: DECIMAL };
export const SECONDS = {
  label: duration,
  steps: [0.5, 1, 2, 5, 10, 15, ...[1, 2, 5, 10, 15].map((m) => m * 60), ...[1, 2, 4].map((h) => h * 3600), ...DECIMAL.map((d) => d * 86400)],
};

/** Returns a function that draws series, each a {name, colour, values} with one value per time. */
export function chart(figure, axis, say) {
  const plot = svg("svg", { class: "plot", height: HEIGHT, role: "slider", tabindex: 0, "aria-label": figure.textContent, "aria-valuemin": 0, "aria-valuenow": 0 });
  const legend = html("figcaption", "legend");
  figure.append(plot, legend);
  let times = [];
  let series = [];
  let pickedTime = null;
  let timeAt = () => null;

  const pickedIndex = () => times.findIndex((time) => time >= Math.min(pickedTime ?? Infinity, times.at(-1)));

  function draw() {
    const right = plot.clientWidth - 4;
    if (times.length === 0 || right <= LEFT) return;
    const end = times.at(-1);
    const start = Math.min(times[0], end - SHORTEST_MILLIS);
    const highest = Math.max(...series.map((line) => Math.max(...line.values)));
    const step = axis.steps.find((each) => each * 4 >= highest);
    const levels = Array.from({ length: Math.max(2, Math.ceil(highest / step)) + 1 }, (_, i) => i * step);
    const x = (time) => LEFT + ((time - start) / (end - start)) * (right - LEFT);
    const y = (value) => BOTTOM - (value / levels.at(-1)) * (BOTTOM - TOP);
    timeAt = (left) => start + ((left - LEFT) / (right - LEFT)) * (end - start);
    const picked = pickedIndex();
    const path = (values) =>
      values.map((value, i) => (value == null ? "" : `${values[i - 1] == null ? "M" : "L"}${x(times[i]).toFixed(1)},${y(value).toFixed(1)}`)).join("");
    const labelled = right > 420 ? [[(start + end) / 2, "middle"]] : [];

    show(
      plot,
      ...levels.flatMap((level) => [
        svg("line", { class: "grid", x1: LEFT, x2: right, y1: y(level), y2: y(level) }),
        svg("text", { x: LEFT - 8, y: y(level) + 4, "text-anchor": "end" }, axis.label(level)),
      ]),
      ...[[start, "start"], ...labelled, [end, "end"]].map(([time, anchor]) =>
        svg("text", { x: x(time), y: HEIGHT - 4, "text-anchor": anchor }, clock(time))),
      pickedTime !== null && svg("line", { class: "cursor", x1: x(times[picked]), x2: x(times[picked]), y1: TOP, y2: BOTTOM }),
      ...series.map((line) => svg("path", { class: line.colour, d: path(line.values) })),
      ...series.map((line) => line.values[picked] != null && svg("circle", { class: line.colour, cx: x(times[picked]), cy: y(line.values[picked]), r: 3 })),
    );
    show(
      legend,
      ...series.map((line) => legendItem(line.colour, line.name, orUnknown(line.values[picked], say))),
      pickedTime !== null && html("span", "", `at ${clock(times[picked])}`),
    );
    plot.setAttribute("aria-valuemax", times.length - 1);
    plot.setAttribute("aria-valuenow", picked);
    plot.setAttribute("aria-valuetext", `${clock(times[picked])}: ${series.map((line) => `${line.name} ${orUnknown(line.values[picked], say)}`).join(", ")}`);
  }

  function pick(time) {
    pickedTime = time;
    draw();
  }
  const point = (event) => pick(timeAt(event.clientX - plot.getBoundingClientRect().left));
  plot.addEventListener("pointermove", point);
  plot.addEventListener("pointerdown", point);
  // A finger leaves as soon as it is lifted, so its time stays until the chart loses the focus.
  plot.addEventListener("pointerleave", (event) => event.pointerType === "touch" || pick(null));
  plot.addEventListener("blur", () => pick(null));
  plot.addEventListener("keydown", (event) => {
    const move = KEYS[event.key];
    if (move) {
      event.preventDefault();
      pick(times[Math.max(0, Math.min(times.length - 1, pickedIndex() + move))]);
    } else if (event.key === "Escape") {
      pick(null);
    }
  });
  addEventListener("resize", draw);

  return (newTimes, newSeries) => {
    [times, series] = [newTimes, newSeries];
    draw();
  };
}
