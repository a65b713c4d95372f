// Numbers and times as people read them.

const exact = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const TIME = { hour: "2-digit", minute: "2-digit", second: "2-digit", timeZoneName: "short" };
const timeOfDay = new Intl.DateTimeFormat("en-GB", TIME);
const dayAndTime = new Intl.DateTimeFormat("en-GB", { ...TIME, day: "numeric", month: "short", year: "numeric" });

export const count = (number) => exact.format(number);
export const short = (number) => compact.format(number);
export const rate = (number) => (number < 10 ? String(Number(number.toFixed(1))) : count(number));
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const clock = (time) => timeOfDay.format(new Date(time));
export const between = (from, to) => duration(Math.max(0, Math.round((new Date(to) - new Date(from)) / 1000)));
export const sentence = (text) => text.replace(/([^.])$/, "$1.");

/** With its date, unless that is today's. */
export function moment(time, now) {
  const isToday = new Date(time).toDateString() === new Date(now).toDateString();
  return (isToday ? timeOfDay : dayAndTime).format(new Date(time));
}

/** A figure that may be unknown (null), or only a lower bound. */
export function figure(value, say, isExact = true) {
  return value == null ? "unknown" : `${isExact ? "" : "≥ "}${say(value)}`;
}

export function duration(seconds) {
  if (seconds < 60) return `${Number(seconds.toFixed(seconds < 10 ? 1 : 0))} s`;
  const units = [["d", 86400], ["h", 3600], ["min", 60], ["s", 1]];
  const [[unit, size], [nextUnit, nextSize]] = units.filter(([, each]) => each <= seconds);
  const rest = Math.floor((seconds % size) / nextSize);
  return `${count(Math.floor(seconds / size))} ${unit}${rest ? ` ${rest} ${nextUnit}` : ""}`;
}

export function ago(time, now) {
  const seconds = Math.round((now - new Date(time)) / 1000);
  return seconds < 2 ? "just now" : `${duration(seconds)} ago`;
}
