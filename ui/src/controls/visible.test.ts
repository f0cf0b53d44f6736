import { expect, test } from "vitest";
import { visibleRange } from "./visible";

test("deep in a long list, only the rows in view and a few more are drawn", () => {
  expect(visibleRange(70_000, 700, 70)).toEqual({ first: 994, end: 1016 });
  expect(visibleRange(0, 700, 70).first).toBe(0);
});

test("a list far below the window draws nothing", () => {
  expect(visibleRange(-7000, 700, 70)).toEqual({ first: 0, end: 0 });
});
