// The bar over a list of connectors: it selects them all, and changes those that are selected.

import "./plugins.css";
import type { ComponentChildren } from "preact";
import type { ConnectorStatus } from "../api/types";
import { Button, ShrinkingButton } from "../controls/Button";
import { count } from "../controls/count";
import { type Item, Menu } from "../controls/Menu";
import { changeConnectors, removeConnectors } from "../groups/bulk";
import { NOISES } from "../groups/HandlingRows";
import { MoveMenu } from "../groups/MoveMenu";
import type { ConnectorSelection } from "./connectorSelection";

interface Props {
  selection: ConnectorSelection;
  /** Shown while nothing is selected. */
  children?: ComponentChildren;
}

export function BulkBar({ selection, children }: Props) {
  const { shown, selected, clear } = selection;
  const names = selected.map(({ name }) => name);
  const pause = !selected.every(({ paused }) => paused);
  const noises = (): Item[] =>
    [...NOISES, [null, "As the group"] as const].map(([noise, text]) => ({
      text,
      current: selected.every(({ own }) => own.noise === noise),
      pick: () => changeConnectors(names, { noise }),
    }));

  return (
    <div class="bulk-bar" role="toolbar" aria-label="Connectors">
      <TickAll label="Select all" connectors={shown} selection={selection} />
      <strong class="spacer clip" role="status">
        {names.length
          ? `${names.length.toLocaleString()} selected`
          : count(shown.length, "connector")}
      </strong>
      {names.length === 0 ? (
        children
      ) : (
        <>
          <MoveMenu connectors={selected}>Move</MoveMenu>
          <ShrinkingButton
            icon={pause ? "pause" : "play"}
            text={pause ? "Pause" : "Resume"}
            onClick={() => changeConnectors(names, { pause })}
          />
          <Menu label="New messages" icon="bell" items={noises}>
            Notifications
          </Menu>
          <ShrinkingButton
            kind="danger"
            icon="trash"
            text="Remove"
            onClick={() => removeConnectors(names).then(clear)}
          />
          <Button icon="close" label="Select none" onClick={clear} />
        </>
      )}
    </div>
  );
}

export function TickAll(props: {
  label: string;
  connectors: ConnectorStatus[];
  selection: ConnectorSelection;
}) {
  const { label, connectors, selection } = props;
  const isAll = connectors.length > 0 && connectors.every(selection.has);
  return (
    <input
      type="checkbox"
      aria-label={label}
      checked={isAll}
      indeterminate={!isAll && connectors.some(selection.has)}
      onChange={() => selection.set(connectors, !isAll)}
    />
  );
}
