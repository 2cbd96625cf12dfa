import { type Figure, formatCompact, isKnown, UNKNOWN } from "./numbers";

export type Zone = "local" | "utc";

const UNITS = [
  ["d", 86_400],
  ["h", 3600],
  ["min", 60],
  ["s", 1],
] as const;

/** `250 µs`, `12.5 ms`, `45 s`, `5 min 30 s`, `3 d 4 h`, from milliseconds. */
export function formatDuration(ms: Figure): string {
  if (!isKnown(ms)) return UNKNOWN;
  if (ms < 0) return `−${formatDuration(-ms)}`;
  if (ms === 0) return "0 ms";
  if (ms < 0.9995) return `${formatCompact(ms * 1000)} µs`;
  if (ms < 999.5) return `${formatCompact(ms)} ms`;
  if (ms < 9950) return `${Number((ms / 1000).toFixed(1))} s`;
  return wholeUnits(Math.round(ms / 1000), 2);
}

/** The same, from microseconds, as the slow log and command statistics count. */
export function formatMicros(us: Figure): string {
  return us === 0 ? "0 µs" : formatDuration(isKnown(us) ? us / 1000 : null);
}

/** `just now`, `3 min ago` or `in 2 h`. */
export function formatAge(at: Figure, now = Date.now()): string {
  if (!isKnown(at)) return UNKNOWN;
  const seconds = Math.floor(Math.abs(now - at) / 1000);
  if (seconds < 2) return "just now";
  return at < now ? `${wholeUnits(seconds, 1)} ago` : `in ${wholeUnits(seconds, 1)}`;
}

/** The largest unit that fits and up to `count - 1` of those straight after it. */
function wholeUnits(seconds: number, count: number): string {
  const first = UNITS.findIndex(([, size]) => seconds >= size);
  const parts = [];
  for (const [name, size] of UNITS.slice(first, first + count)) {
    if (seconds >= size) parts.push(`${Math.floor(seconds / size)} ${name}`);
    seconds %= size;
  }
  return parts.join(" ");
}

/** `2027-01-02T14:05:09` on the zone's wall clock. */
export function formatIso(at: number, zone: Zone): string {
  const offsetMs = zone === "utc" ? 0 : new Date(at).getTimezoneOffset() * 60_000;
  return new Date(at - offsetMs).toISOString().slice(0, 19);
}

/** `14:05:09` */
export function formatTime(at: Figure, zone: Zone = "local"): string {
  return isKnown(at) ? formatIso(at, zone).slice(11) : UNKNOWN;
}

const monthAndDay = new Intl.DateTimeFormat("en-US", { month: "short", day: "numeric", timeZone: "UTC" });

/** `Jan 2` */
export function formatDay(at: Figure, zone: Zone = "local"): string {
  return isKnown(at) ? monthAndDay.format(new Date(`${formatIso(at, zone)}Z`)) : UNKNOWN;
}

/** Further from now than this, a day without its year could be taken for another. */
const HALF_YEAR_MS = 183 * 86_400_000;

/** `Jan 2`, or `Jan 2, 2026` when it is far from `now`. */
export function formatDate(at: number, zone: Zone, now = Date.now()): string {
  return `${formatDay(at, zone)}${Math.abs(now - at) > HALF_YEAR_MS ? `, ${formatIso(at, zone).slice(0, 4)}` : ""}`;
}

/** `2027-01-02 14:05:09`, followed by `UTC` where it is. */
export function formatDateTime(at: Figure, zone: Zone = "local"): string {
  return isKnown(at) ? `${formatIso(at, zone).replace("T", " ")}${zone === "utc" ? " UTC" : ""}` : UNKNOWN;
}
