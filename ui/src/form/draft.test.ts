import { expect, test } from "vitest";
import {
  changes,
  type Draft,
  draftOf,
  firstMissing,
  ownField,
  type Saved,
  sections,
} from "./draft";

const fields = [
  ownField("url", "Address", { input: { type: "address", private: true } }),
  ownField("token", "Token", { input: { type: "secret" } }),
  ownField("repos", "Repositories", { input: { type: "list" }, required: false }),
  ownField("follow", "Follow", { input: { type: "choices", options: [] }, default: ["a", "b"] }),
  ownField("loud", "Loud", { input: { type: "toggle" }, default: true }),
];
const saved: Saved = {
  settings: { url: "https://example.org/", repos: ["a/b", "c/d"] },
  secrets: { token: "keyring" },
};
const nothing = { settings: {}, secrets: {} };
const changed = (draft: Draft) => changes(fields, saved, draft);

test("typing a value back to what is saved is no change", () => {
  const draft = draftOf({ repos: "a/b\nc/d\n", follow: ["b", "a"], loud: true });
  expect(changed(draft)).toEqual(nothing);
});

test("a saved secret is kept unless a new one is typed", () => {
  expect(changed({ token: { place: "keyring", value: " " } })).toEqual(nothing);
  expect(changed({ token: { place: "env", value: "" } })).toEqual(nothing);
  expect(changed({ token: { place: "keyring", value: "new" } })).toEqual({
    settings: {},
    secrets: { token: { keyring: "new" } },
  });
});

test("a secret can move to a variable, or be forgotten", () => {
  expect(changed({ token: { place: "env", value: " TOKEN " } }).secrets).toEqual({
    token: { env: "TOKEN" },
  });
  expect(changed(draftOf({ token: "" })).settings).toEqual({ token: "" });
});

test("a private address travels as a secret and never as a setting", () => {
  expect(changed({ url: { place: "keyring", value: "https://example.org/" } })).toEqual({
    settings: {},
    secrets: { url: { keyring: "https://example.org/" } },
  });
});

test("clearing every choice is a change, although the default has some", () => {
  expect(changed(draftOf({ follow: [] })).settings).toEqual({ follow: [] });
});

test("a required field with a default is not missing", () => {
  const draft = draftOf({ url: "example.org" });
  expect(firstMissing(fields, draft)?.key).toBe("token");
  expect(firstMissing(fields, { ...draft, token: { place: "env", value: "T" } })).toBeUndefined();
});

test("neighbours share their section's heading", () => {
  const headings = [null, "Server", "Server", null].map((section) => ownField("", "", { section }));
  expect(sections(headings).map(({ title, fields }) => [title, fields.length])).toEqual([
    [null, 1],
    ["Server", 2],
    [null, 1],
  ]);
});
