import { expect, test } from "vitest";
import { fieldsOf, summary } from "./words";

test("a rule reads as one line", () => {
  const rule = `{"name": "", "when": {"event": "github.*", "connector": "work", "text": "fire"},
    "then": [{"action": "star"}, {"action": "classify", "classification": "work"}]}`;
  expect(summary(JSON.parse(rule))).toBe(
    "github: anything in work containing “fire” → star, classify as work",
  );
});

test("a webhook that has no address yet reads as words", () => {
  const rule = `{"name": "", "when": {}, "then": [{"action": "webhook"}]}`;
  expect(summary(JSON.parse(rule))).toMatch(/→ send to a web address$/);
});

test("fields are offered as paths that reach them, whatever their names", () => {
  const fields = fieldsOf([
    { labels: ["bug"], "a b": { n: 1 }, runs: [{ ok: true }] },
    { labels: ["ui"] },
  ]);
  expect([...fields].map(([path, values]) => [path, ...values])).toEqual([
    ["$.labels", "bug", "ui"],
    ['$["a b"].n', "1"],
    ["$.runs[*].ok", "true"],
  ]);
});
