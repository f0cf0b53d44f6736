// Changing many connectors at once, with a line that says what happened and a way to undo it.

import { call } from "../api/bridge";
import type { ConnectorChange } from "../api/types";
import { count } from "../controls/count";
import { removalToast, toast } from "../shell/Toast";
import { changes } from "../shell/undo";

export function changeConnectors(names: string[], change: ConnectorChange): Promise<void> {
  return changes.inOrder(async () => {
    const marks = await call("changeConnectors", { names, change });
    if (marks.length === 0) return toast("Nothing had to change.");
    const who = names.length === 1 ? `${names[0]}` : count(marks.length, "connector");
    toast(describe(change, who), () => call("restoreConnectorMarks", { marks }));
  });
}

function describe(change: ConnectorChange, who: string): string {
  if ("pause" in change) return `${change.pause ? "Paused" : "Resumed"} ${who}.`;
  if ("move" in change)
    return change.move ? `Moved ${who} to ${change.move}.` : `Ungrouped ${who}.`;
  if (change.noise === "mute") return `Muted ${who}.`;
  if (change.noise === null) return `Set ${who} to follow the group.`;
  return `Set ${who} to ${change.noise === "count" ? "count only" : "notify"}.`;
}

export function removeConnectors(names: string[]): Promise<void> {
  return changes.inOrder(async () => {
    const ids = await call("removeConnectors", { names });
    const who = names.length === 1 ? names[0] : count(ids.length, "connector");
    removalToast(`Removed ${who}.`, () => call("restoreConnectors", { ids }));
  });
}
