import { expect, test } from "vitest";
import type { Rule, StoredMessage } from "../api/types";
import { condition, draftFrom, draftOf, ruleOf, stepOf, validationError } from "./draft";

const SAVED: Rule = JSON.parse(`{
  "name": "Page me",
  "when": { "event": "github.*", "connector": "work", "group": "Work/Clients", "where": { "$.priority": "high" } },
  "then": [
    { "action": "webhook", "private": true, "headers": { "Click": "https://example.org/{{title}}" },
      "secretEnv": "HOOK_TOKEN", "timeout": 5,
      "saved": { "owner": "a1", "url": null, "host": "example.org", "header": "x", "secret": null } },
    { "action": "command", "argv": ["./page.sh", "", "two words"] }
  ]
}`);

test("a rule that is opened and saved untouched stays as it was", () => {
  expect(ruleOf(draftOf(SAVED))).toEqual(SAVED);
  expect(validationError(draftOf(SAVED))).toBeUndefined();
});

test("a rule made from a mail matches the address, and is named after the person", () => {
  const sender = { id: "wren@example.org", name: "Wren" };
  const rule = ruleOf(draftFrom({ connector: "post", sender } as StoredMessage));
  expect([rule.name, rule.when.sender]).toEqual(["Messages from Wren", "wren@example.org"]);
});

test("a saved secret stays when its box is left blank, and goes only when it is removed", () => {
  const step = stepOf("webhook");
  const secretOf = (secret: typeof step.secret) =>
    ruleOf({ ...draftFrom(), steps: [{ ...step, secret }] }).then[0]?.secret;
  expect(secretOf({ place: "keyring", value: "" })).toBeUndefined();
  expect(secretOf({ place: "settings", value: "" })).toBe("");
});

test("a blank or repeated condition is refused, since dropping it would widen the rule", () => {
  const blank = condition("sender", " ");
  expect(validationError({ ...draftFrom(), conditions: [blank] })?.field).toBe(
    `condition${blank.key}`,
  );
  const twins = [condition("where", "a", "$.tag"), condition("where", "b", "$.tag")];
  expect(validationError({ ...draftFrom(), conditions: twins })?.field).toBe(
    `condition${twins[1]?.key}`,
  );
});
