import { expect, test } from "vitest";
import { canOpen, splitLinks } from "./links";

test.each([
  ["See https://example.org/a.", "https://example.org/a"],
  ["(at https://example.org/a?b=1), then", "https://example.org/a?b=1"],
  ["[docs](https://example.org/Perch_(fish))", "https://example.org/Perch_(fish)"],
  ["<http://example.org/>", "http://example.org/"],
])("the address in %s ends where a reader would end it", (text, url) => {
  const pieces = splitLinks(text);
  expect(pieces[1]).toBe(url);
  expect(pieces.join("")).toBe(text);
});

test("only web and mail addresses can be opened", () => {
  expect(splitLinks("javascript:alert(1) file:///notes.txt")).toHaveLength(1);
  expect(["HTTPS://example.org", "mailto:a@example.org"].every(canOpen)).toBe(true);
  expect(["javascript:alert(1)", "file:///notes.txt", null].some(canOpen)).toBe(false);
});
