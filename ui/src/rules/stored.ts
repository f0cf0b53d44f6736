// Applying a rule to the messages that are stored already.

import { call } from "../api/bridge";
import type { ActionKind, Rule } from "../api/types";
import { count } from "../controls/count";
import { toast } from "../shell/Toast";
import { changes } from "../shell/undo";
import { MESSAGE_EVENT } from "./draft";

const MARKING: ActionKind[] = ["markRead", "star", "classify", "prioritize"];

/** Whether it is about messages, and does something that shows on a stored one. */
export function appliesToStored({ when, then }: Rule): boolean {
  return isAboutMessages(when.event) && then.some(({ action }) => MARKING.includes(action));
}

export function isAboutMessages(event?: string): boolean {
  return !event || event === MESSAGE_EVENT;
}

export function applyToStored(id: number, name: string): Promise<void> {
  return changes.inOrder(async () => {
    const { matched, marks } = await call("applyRule", { id });
    if (matched === 0) return toast(`${name} matches no stored message.`);
    if (marks.length === 0)
      return toast(`${name} matches ${count(matched, "stored message")}, with nothing to change.`);
    toast(`${name} changed ${count(marks.length, "stored message")}.`, () =>
      call("restoreMarks", { marks }),
    );
  });
}
