// The menu that moves connectors into a group, which may be a new one.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { ConnectorStatus } from "../api/types";
import { type Item, Menu } from "../controls/Menu";
import { Prompt } from "../controls/Prompt";
import { NO_AUTOCORRECT } from "../form/Control";
import { useApp } from "../shell/state";
import { changeConnectors } from "./bulk";
import { groupTitle } from "./tree";

interface Props {
  connectors: ConnectorStatus[];
  kind?: "select";
  children: ComponentChildren;
}

export function MoveMenu({ connectors, kind, children }: Props) {
  const { groups } = useApp().overview;
  const [typed, setTyped] = useState<string>();
  const move = (path: string | null) =>
    changeConnectors(
      connectors.map(({ name }) => name),
      { move: path },
    );

  const item = (text: string, path: string | null): Item => ({
    text,
    icon: path === null ? "close" : "folder",
    current: connectors.every(({ group }) => group === path),
    pick: () => move(path),
  });
  const items = (): Item[] => [
    { text: "New group…", icon: "plus", pick: () => setTyped("") },
    item("No group", null),
    ...groups.map(({ path }) => item(groupTitle(groups, path), path)),
  ];

  return (
    <>
      <Menu label="Move to a group" icon={kind ? undefined : "folder"} kind={kind} items={items}>
        {children}
      </Menu>
      {typed !== undefined && (
        <Prompt
          title="Move to a new group"
          verb="Create and move"
          disabled={!/[^\s/]/.test(typed)}
          onSubmit={() => move(typed.trim())}
          onClose={() => setTyped(undefined)}
        >
          <input
            type="text"
            name="group"
            aria-label="Name"
            placeholder="Work"
            value={typed}
            onInput={(event) => setTyped(event.currentTarget.value)}
            {...NO_AUTOCORRECT}
          />
          <p class="hint">A slash puts one group inside another, as in Work/Clients.</p>
        </Prompt>
      )}
    </>
  );
}
