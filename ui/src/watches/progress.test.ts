import { expect, test } from "vitest";
import { timeline } from "./progress";

const at = (seconds: number) => new Date(seconds * 1000).toISOString();

test("a second batch starts where the first ended, and an open run reaches the present", () => {
  const runs = [
    { started: at(100), ended: at(125) },
    { started: at(125), ended: null },
    { started: null, ended: null },
  ];
  expect(runs.map(timeline(runs, 200_000))).toEqual([
    { left: 0, width: 25, millis: 25_000 },
    { left: 25, width: 75, millis: 75_000 },
    undefined,
  ]);
});

test("a run that ended as it began still has a place", () => {
  const run = { started: at(100), ended: at(100) };
  expect(timeline([run], 200_000)(run)).toEqual({ left: 0, width: 0, millis: 0 });
});
