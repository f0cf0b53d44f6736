import { expect, test } from "vitest";
import type { JsonValue } from "../api/types";
import { lines, meaning } from "./paths";

const sample: JsonValue = {
  next: "t2",
  data: [{ id: 7, "e-mail": "a@example.org", tags: [{ n: 1 }] }, {}],
};
const line = (value: unknown) => {
  const found = lines(sample).find((one) => one.value === value);
  if (!found) throw new Error(`no line for ${value}`);
  return found;
};

test("a value in an item gives its path and its list", () => {
  expect(meaning("item", line(7), "")).toEqual({ path: "$.id", list: "$.data" });
  expect(meaning("item", line("a@example.org"), "")?.path).toBe('$["e-mail"]');
  expect(meaning("item", line(1), "")).toEqual({ path: "$.tags[0].n", list: "$.data" });
  expect(meaning("item", line(1), "$.data[0].tags")?.path).toBe("$.n");
});

test("each kind of field takes only what fits it", () => {
  expect(meaning("item", line("t2"), "")).toBeUndefined();
  expect(meaning("list", line(7), "")).toBeUndefined();
  expect(meaning("list", lines(sample)[2] ?? line(7), "")).toEqual({ path: "$.data" });
  expect(meaning("reply", line(7), "")).toEqual({ path: "$.data[*].id" });
});
