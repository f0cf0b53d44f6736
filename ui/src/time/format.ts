// Times in words. Dates and clock times follow the user's locale.

declare global {
  /** Set by the app when times have a locale of their own. */
  var timeLocale: string | null | undefined;
}

const MINUTE = 60;
const HOUR = 3600;
const DAY = 86_400;
const NEAR_DAYS = [
  [0, "Today"],
  [-1, "Yesterday"],
  [1, "Tomorrow"],
] as const;

function formatter(options: Intl.DateTimeFormatOptions) {
  let format: Intl.DateTimeFormat | undefined;
  return (time: string | number) => {
    format ??= new Intl.DateTimeFormat(globalThis.timeLocale ?? undefined, options);
    const date = new Date(time);
    // Outside services send dates that `Date` cannot hold, and `format` would throw on them.
    return Number.isNaN(date.getTime()) ? String(time) : format.format(date);
  };
}

export const clockTime = formatter({ timeStyle: "short" });
export const exactTime = formatter({ timeStyle: "medium" });
export const fullTime = formatter({ dateStyle: "medium", timeStyle: "short" });
const dayOfYear = formatter({ month: "short", day: "numeric" });
const weekdayTime = formatter({ weekday: "short", hour: "numeric", minute: "2-digit" });
const weekdayDate = formatter({ weekday: "long", month: "long", day: "numeric" });
const weekday = formatter({ weekday: "short" });
const longDate = formatter({ dateStyle: "long" });
const fullDate = formatter({ dateStyle: "medium" });

export function isSameDay(time: string, now: number): boolean {
  return new Date(time).toDateString() === new Date(now).toDateString();
}

/** As short as it can be without misleading: the time today, the day this year, else the date. */
export function shortTime(time: string, now: number): string {
  if (isSameDay(time, now)) return clockTime(time);
  const thisYear = new Date(time).getFullYear() === new Date(now).getFullYear();
  return thisYear ? dayOfYear(time) : fullDate(time);
}

/** Monday is 0. */
export function weekdayName(index: number): string {
  return weekday(+new Date(2024, 0, 1 + index));
}

/** "Today", "Yesterday", "Monday, June 1". */
export function dayName(time: string, now: number): string {
  const today = new Date(now);
  for (const [days, name] of NEAR_DAYS) {
    const day = new Date(today.getFullYear(), today.getMonth(), today.getDate() + days);
    if (isSameDay(time, +day)) return name;
  }
  return new Date(time).getFullYear() === today.getFullYear() ? weekdayDate(time) : longDate(time);
}

/** A time to come: with its weekday while that cannot mislead. */
export function nearTime(time: string, now: number): string {
  const thisWeek = Date.parse(time) - now < 6 * DAY * 1000;
  return thisWeek && !isSameDay(time, now) ? weekdayTime(time) : shortTime(time, now);
}

/** "45 s", "4 min 5 s", "25 min", "2 h 10 min", "3 days". */
export function duration(millis: number): string {
  const seconds = Math.max(0, Math.round(millis / 1000));
  const pair = (large: string, rest: number, unit: string) =>
    rest ? `${large} ${rest} ${unit}` : large;
  const minutes = Math.floor(seconds / MINUTE);
  if (seconds < MINUTE) return `${seconds} s`;
  if (seconds < 10 * MINUTE) return pair(`${minutes} min`, seconds % MINUTE, "s");
  if (seconds < HOUR) return `${minutes} min`;
  if (seconds < 2 * DAY) return pair(`${Math.floor(seconds / HOUR)} h`, minutes % 60, "min");
  return `${Math.floor(seconds / DAY)} days`;
}

export function ago(time: string, now: number): string {
  const minutes = Math.floor((now - Date.parse(time)) / 60_000);
  return minutes < 1 ? "Just now" : `${duration(minutes * 60_000)} ago`;
}

export function countdown(time: string, now: number): string {
  const left = Date.parse(time) - now;
  return left < 500 ? "Now" : `In ${duration(left)}`;
}
