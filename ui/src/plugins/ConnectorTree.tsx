// Connectors under their groups. Only the rows in view exist, so a thousand cost nothing.

import { useRef } from "preact/hooks";
import type { ConnectorStatus } from "../api/types";
import { Badge } from "../controls/Badge";
import { Button } from "../controls/Button";
import { count } from "../controls/count";
import { Icon } from "../controls/Icon";
import { useVisible } from "../controls/visible";
import { type TreeRow, toggled, treeRows } from "../groups/tree";
import { CLASSIFICATIONS } from "../inbox/view";
import { useRemembered } from "../shell/remembered";
import { href } from "../shell/route";
import { useApp } from "../shell/state";
import { TickAll } from "./BulkBar";
import { ConnectorRow } from "./ConnectorRow";
import type { ConnectorSelection } from "./connectorSelection";
import { overall } from "./health";

const ROW_HEIGHT = 54;
const MAX_INDENT = 5;

interface Props {
  connectors: ConnectorStatus[];
  selection: ConnectorSelection;
  /** Shows only what is inside the group with this path. */
  root?: string;
  /** For a search, whose matches must not hide in folded groups. */
  unfolded?: boolean;
}

export function ConnectorTree({ connectors, selection, root, unfolded }: Props) {
  const { groups } = useApp().overview;
  const [folded, setFolded] = useRemembered("foldedInSettings");
  const rows = treeRows(groups, connectors, (path) => !unfolded && folded.includes(path), root);
  const inOrder = rows.flatMap((row) => (row.group ? [] : row.connector));
  const list = useRef<HTMLDivElement>(null);
  const { first, end, style } = useVisible(list, rows.length, ROW_HEIGHT);
  return (
    <section class="card connector-tree" aria-label="Connectors by group">
      <div ref={list} class="rows many" style={{ ...style, "--row": `${ROW_HEIGHT}px` }}>
        {rows
          .slice(first, end)
          .map((row) =>
            row.group ? (
              <GroupRow
                key={row.key}
                row={row}
                selection={selection}
                onFold={unfolded ? undefined : () => setFolded(toggled(folded, row.group.path))}
              />
            ) : (
              <ConnectorRow
                key={row.key}
                status={row.connector}
                selection={selection}
                list={inOrder}
                depth={Math.min(row.depth, MAX_INDENT)}
              />
            ),
          )}
      </div>
    </section>
  );
}

interface RowProps {
  row: Extract<TreeRow, { members: unknown }>;
  selection: ConnectorSelection;
  onFold?: () => void;
}

function GroupRow({ row: { group, members, isFolded, depth }, selection, onFold }: RowProps) {
  const { paused } = useApp().overview;
  const { noise, quiet, classification } = group.handling;
  const total = count(group.connectors, "connector");
  const facts = [
    members.length < group.connectors ? `${members.length.toLocaleString()} of ${total}` : total,
    noise === "mute" && "Muted",
    noise === "count" && "Counts only",
    (quiet?.hours || quiet?.days.length) && "Has quiet times",
    classification && CLASSIFICATIONS[classification],
  ];
  return (
    <div class="row connector-group" style={{ "--depth": Math.min(depth, MAX_INDENT) }}>
      {/* biome-ignore lint/a11y/noLabelWithoutControl: TickAll is its check box */}
      <label class="connector-tick">
        <TickAll label={`Select all in ${group.name}`} connectors={members} selection={selection} />
      </label>
      <Button
        icon={isFolded ? "forward" : "down"}
        label={`${isFolded ? "Unfold" : "Fold"} ${group.name}`}
        disabled={!onFold}
        onClick={onFold}
      />
      <a class="row-text" href={href({ page: "group", path: group.path })}>
        <div class="connector-name">
          <Icon name="folder" />
          <strong class="clip" dir="auto">
            {group.name}
          </strong>
        </div>
        <p class="hint clip">{facts.filter(Boolean).join(" · ")}</p>
      </a>
      <Badge look={overall(members, paused)} />
      <Icon name="forward" />
    </div>
  );
}
