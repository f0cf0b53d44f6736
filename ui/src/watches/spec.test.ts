import { expect, test } from "vitest";
import { draftOf } from "../form/draft";
import { specOf, splitRuns } from "./spec";

const starting = (typed: Record<string, string>) => specOf("start", draftOf(typed));
const refusal = (field: string) => expect.objectContaining({ field });

test("runs may be pasted in any layout, and each is followed once", () => {
  expect(splitRuns("a, b,c\n\n a https://example.org/r?x=1,2, d")).toEqual([
    "a",
    "b",
    "c",
    "https://example.org/r?x=1,2",
    "d",
  ]);
});

test.each([
  ["", [{}]],
  ['{\n  "song": 1\n}', [{ song: 1 }]],
  ['{"song": 1}\n\n{"song": 2}', [{ song: 1 }, { song: 2 }]],
  ['[{"song": 1}, {"song": 2}]', [{ song: 1 }, { song: 2 }]],
])("the inputs %j start the runs that they look like", (start, inputs) => {
  expect(starting({ start }).start).toEqual(inputs);
});

test("one bad line starts nothing, and is named", () => {
  expect(() => starting({ start: '{"song": 1}\n{song: 2}' })).toThrow(
    expect.objectContaining({ field: "start", message: expect.stringContaining("Line 2") }),
  );
});

test("what was typed for starting is not sent when following", () => {
  expect(specOf("follow", draftOf({ runs: "a", start: "{}", target: "t" }))).toEqual({
    runs: ["a"],
  });
});

test("the deadline is typed in minutes, and a typo is never taken for the default", () => {
  expect(starting({ deadline: "1,5" }).deadline).toBe(90);
  expect(() => starting({ deadline: "soon" })).toThrow(refusal("deadline"));
  expect(() => starting({ batchSize: "2.5" })).toThrow(refusal("batchSize"));
});

test("a callback carries its secret's place, and needs an address", () => {
  const { callback } = specOf("follow", {
    ...draftOf({ "callback.url": "https://example.org/done", "callback.private": true }),
    "callback.secret": { place: "env", value: "HOOK" },
  });
  expect(callback).toEqual({ url: "https://example.org/done", private: true, secretEnv: "HOOK" });
  expect(() => starting({ "callback.threadId": "t1" })).toThrow(refusal("callback.url"));
});
