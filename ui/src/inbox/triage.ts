// Changing messages, always with a line that says what happened and a way to undo it.

import { call } from "../api/bridge";
import type { Change, Marks, Selection } from "../api/types";
import { toast } from "../shell/Toast";
import { changes } from "../shell/undo";
import { describeChange } from "./words";

/** However many `selections` there are, they are undone as one step. */
export function triage(selections: Selection[], change: Change, onUndone?: () => void) {
  return changes.inOrder(async () => {
    const marks: Marks[] = [];
    try {
      for (const selection of selections) {
        for (const one of await call("changeMessages", { selection, change })) marks.push(one);
      }
    } finally {
      if (marks.length > 0) {
        toast(describeChange(change, marks), async () => {
          await call("restoreMarks", { marks });
          onUndone?.();
        });
      }
    }
  });
}
