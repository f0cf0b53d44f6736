// The sheet of keyboard shortcuts, which the question mark opens on any page.

import "./shortcuts.css";
import { useState } from "preact/hooks";
import { Button } from "../controls/Button";
import { Dialog } from "../controls/Dialog";
import { MOD, useKeys } from "./keys";

const GROUPS: Record<string, [string, ...string[]][]> = {
  Reading: [
    ["Next, previous", "J", "K"],
    ["Scroll the message", "Space"],
    ["Open the link", "O"],
    ["Search", "/"],
    ["Filter by source", "F"],
    ["Only unread, or all", "Shift U"],
    ["Select this one", "X"],
    ["Select further", "Shift J"],
    ["Select all", `${MOD} A`],
    ["Close or deselect", "Esc"],
  ],
  Tidying: [
    ["Archive, or bring back", "E"],
    ["Snooze", "B"],
    ["Star", "S"],
    ["Read or unread", "U"],
    ["Classify", "C"],
    ["Create a rule", "R"],
    ["Mark all read", "Shift A"],
    ["All actions", "Shift F10"],
    ["Undo, step by step", "Z"],
  ],
  Today: [
    ["Next, previous row", "J", "K"],
    ["Open, or join", "O"],
    ["Acknowledge", "A"],
    ["Mark read", "U"],
    ["Retry", "R"],
  ],
  Anywhere: [
    ["Today", `${MOD} T`],
    ["Inbox", `${MOD} 1`],
    ["Watches", `${MOD} 2`],
    ["Rules", `${MOD} 3`],
    ["Plugins", `${MOD} ,`],
    ["Add a connector", `${MOD} N`],
    ["Zoom", `${MOD} +`, `${MOD} −`],
    ["Actual size", `${MOD} 0`],
    ["This sheet", "?"],
  ],
};

let show: ((open: boolean) => void) | undefined;

export function showShortcuts(): void {
  show?.(true);
}

export function Shortcuts() {
  const [open, setOpen] = useState(false);
  show = setOpen;
  useKeys({ "?": showShortcuts });
  if (!open) return null;
  return (
    <Dialog label="Keyboard shortcuts" onClose={() => setOpen(false)}>
      <div class="shortcuts">
        <header>
          <h2>Keyboard shortcuts</h2>
          <Button icon="close" label="Close" onClick={() => setOpen(false)} />
        </header>
        {Object.entries(GROUPS).map(([title, shortcuts]) => (
          <section key={title}>
            <h3 class="hint">{title}</h3>
            <dl>
              {shortcuts.map(([does, ...keys]) => (
                <div key={does}>
                  <dt>{does}</dt>
                  {keys.map((key) => (
                    <dd key={key}>
                      <kbd>{key}</kbd>
                    </dd>
                  ))}
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
    </Dialog>
  );
}
