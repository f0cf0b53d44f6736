import { expect, test } from "vitest";
import { ago, clockTime, countdown, duration, shortTime } from "./format";

const now = new Date(2026, 5, 15, 12, 0, 0).getTime();
const at = (seconds: number) => new Date(now + seconds * 1000).toISOString();

test.each([
  [0, "0 s"],
  [59.6, "1 min"],
  [245, "4 min 5 s"],
  [1510, "25 min"],
  [3600, "1 h"],
  [7800, "2 h 10 min"],
  [270_000, "3 days"],
])("%d seconds read as %s", (seconds, words) => {
  expect(duration(seconds * 1000)).toBe(words);
});

test("a clock that runs behind never shows a negative time", () => {
  expect(ago(at(30), now)).toBe("Just now");
  expect(countdown(at(-30), now)).toBe("Now");
});

test("the past is counted in whole minutes and the future in seconds", () => {
  expect(ago(at(-125), now)).toBe("2 min ago");
  expect(countdown(at(125), now)).toBe("In 2 min 5 s");
});

test("only a time from another year names its year", () => {
  expect(shortTime(at(-60), now)).toBe(clockTime(at(-60)));
  expect(shortTime(at(-86_400), now)).not.toContain("2026");
  expect(shortTime(at(-365 * 86_400), now)).toContain("2025");
});

test("a date that cannot be read is shown as it came", () => {
  expect(shortTime("+99999-01-01T00:00:00Z", now)).toBe("+99999-01-01T00:00:00Z");
});
