// One click that changes a connector's settings as its message suggests, such as after a false alarm.

import { call } from "../api/bridge";
import type { OpenedMessage } from "../api/types";
import { Button } from "../controls/Button";
import { manifestOf, useApp } from "../shell/state";
import { toast } from "../shell/Toast";

/** In a message's metadata: the entries to add to a setting that is a list. */
interface Suggestion {
  label: string;
  key: string;
  add: string[];
}

export function Remedy({ message }: { message: OpenedMessage }) {
  const { overview, plugins } = useApp();
  const connector = overview.connectors.find((status) => status.name === message.connector);
  const remedy = message.metadata?.remedy as Suggestion | undefined;
  // An installed plugin's metadata can hold anything.
  if (!remedy || !connector || manifestOf(plugins, connector.plugin).package) return null;
  const { name } = connector;
  const { label, key, add } = remedy;

  async function change(edit: (entries: string[]) => string[]) {
    const saved = (await call("connector", { name })).settings[key];
    const entries = edit(Array.isArray(saved) ? saved.map(String) : []);
    await call("updateConnector", { name, settings: { [key]: entries }, secrets: {} });
  }

  async function apply() {
    let added: string[] = [];
    await change((entries) => {
      added = add.filter((entry) => !entries.includes(entry));
      return [...entries, ...added];
    });
    const undo = () => change((entries) => entries.filter((entry) => !added.includes(entry)));
    toast(`${name} now ignores “${add.join("”, “")}”.`, undo);
  }

  return (
    <div>
      <Button icon="unfollow" hint={add.join("\n")} onClick={apply}>
        {label}
      </Button>
    </div>
  );
}
