// One plugin with its overall status, over its connectors.

import { useRef } from "preact/hooks";
import type { ConnectorStatus, Manifest } from "../api/types";
import { Badge } from "../controls/Badge";
import { Button } from "../controls/Button";
import { PluginIcon } from "../controls/Icon";
import { useVisible } from "../controls/visible";
import { go } from "../shell/location";
import { href } from "../shell/route";
import { useApp } from "../shell/state";
import { ConnectorRow } from "./ConnectorRow";
import type { ConnectorSelection } from "./connectorSelection";
import { overall } from "./health";

/** Beyond this many, rows are all one height, so that only those in view need be drawn. */
const MANY = 40;
const ROW_HEIGHT = 60;

interface Props {
  plugin: Manifest;
  connectors: ConnectorStatus[];
  /** Absent where the connectors are listed elsewhere. */
  selection?: ConnectorSelection;
}

export function PluginCard({ plugin, connectors, selection }: Props) {
  const { paused } = useApp().overview;
  return (
    <section class="card rows plugin-card" aria-label={plugin.name}>
      <header class="row plugin-head">
        <PluginIcon path={plugin.icon} />
        <div class="row-text">
          <h2>{plugin.name}</h2>
          {plugin.package && (
            <a class="link" href={href({ page: "package", plugin: plugin.id })}>
              Version {plugin.package.version}, installed by you
            </a>
          )}
        </div>
        {connectors.length ? (
          <Badge look={overall(connectors, paused)} />
        ) : (
          <span class="hint">No connectors yet</span>
        )}
        <Button
          icon="plus"
          label={`New ${plugin.name} connector`}
          onClick={() => go({ page: "add", plugin: plugin.id })}
        />
      </header>
      {selection && <Connectors connectors={connectors} selection={selection} />}
    </section>
  );
}

function Connectors({ connectors, selection }: Required<Omit<Props, "plugin">>) {
  const list = useRef<HTMLDivElement>(null);
  const { first, end, style } = useVisible(list, connectors.length, ROW_HEIGHT);
  const row = (status: ConnectorStatus) => (
    <ConnectorRow key={status.name} {...{ status, selection }} list={connectors} depth={0} />
  );
  if (connectors.length <= MANY) return connectors.map(row);
  return (
    <div ref={list} class="rows many" style={{ ...style, "--row": `${ROW_HEIGHT}px` }}>
      {connectors.slice(first, end).map(row)}
    </div>
  );
}
