// A connector in a list: its check box, its state, and the way to its page.

import type { ConnectorStatus } from "../api/types";
import { Badge } from "../controls/Badge";
import { Icon } from "../controls/Icon";
import { href } from "../shell/route";
import { useApp } from "../shell/state";
import type { ConnectorSelection } from "./connectorSelection";
import { lookOf, statusLine } from "./health";
import { Marks } from "./StatusCard";

interface Props {
  status: ConnectorStatus;
  selection: ConnectorSelection;
  /** The rows of its list in order, for a click with Shift. */
  list: ConnectorStatus[];
  depth: number;
}

export function ConnectorRow({ status, selection, list, depth }: Props) {
  const { paused } = useApp().overview;
  const isTicked = selection.has(status);
  return (
    <div class={isTicked ? "row connector ticked" : "row connector"} style={{ "--depth": depth }}>
      <label class="connector-tick">
        <input
          type="checkbox"
          aria-label={`Select ${status.name}`}
          checked={isTicked}
          onClick={(event) => selection.toggle(status, event.shiftKey ? list : [])}
        />
      </label>
      <a class="row-text" href={href({ page: "connector", name: status.name })}>
        <div class="connector-name">
          <strong class="clip" dir="auto">
            {status.name}
          </strong>
          {status.noise !== "notify" && (
            <Icon name="muted" label={status.noise === "mute" ? "Muted" : "Counts only"} />
          )}
          <Marks status={status} />
        </div>
        <p class={status.remark?.isBad ? "hint warn two-lines" : "hint two-lines"}>
          {status.remark?.text ?? statusLine(status)}
        </p>
        {status.warning && <p class="hint warn two-lines">{status.warning.message}</p>}
      </a>
      <Badge look={lookOf(status, paused)} />
      <Icon name="forward" />
    </div>
  );
}
