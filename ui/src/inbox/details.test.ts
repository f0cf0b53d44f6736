import { expect, test } from "vitest";
import { detailsOf, forgeTags } from "./details";

test("a mail's details are words, without what is empty or said already", () => {
  const metadata = {
    subject: "Hi",
    from: "wren@example.org",
    fromName: "Wren",
    to: ["a@x", "b@x"],
    cc: [],
    list: null,
    size: 2400,
  };
  const sender = { id: "wren@example.org", name: "Wren" };
  expect(detailsOf({ title: "Hi", channel: "email", sender, metadata })).toEqual([
    ["From", "Wren (wren@example.org)"],
    ["To", "a@x, b@x"],
    ["Size", "2 kB"],
    ["Channel", "email"],
  ]);
});

test("a plugin's own keys are put into words too", () => {
  const metadata = { sourceBranch: "fix_it", is_draft: false, constructor: "x", "<b>": 1 };
  expect(detailsOf({ title: "", channel: "", sender: null, metadata })).toEqual([
    ["Source branch", "fix_it"],
    ["Is draft", "No"],
    ["Constructor", "x"],
    ["<b>", "1"],
  ]);
});

test("a forge's item is tagged with its reason and state, and an outage's reason is no tag", () => {
  const metadata = {
    repo: "a/b",
    reason: "review_requested",
    state: "open",
    draft: true,
    checks: "failing",
  };
  const tags = forgeTags({ metadata }).map(({ text }) => text);
  expect(tags).toEqual(["Review requested", "Draft", "Checks failing"]);
  expect(forgeTags({ metadata: { ...metadata, state: "closed" } })[1]?.text).toBe("Closed");
  expect(forgeTags({ metadata: { reason: "It answered 503." } })).toEqual([]);
});
