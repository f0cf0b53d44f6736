// One plugin with its overall status, over its connectors.

import { useRef } from "preact/hooks";
import type { ConnectorStatus, Manifest } from "../api/types";
import { Badge } from "../controls/Badge";
import { Button } from "../controls/Button";
import { Icon, PluginIcon } from "../controls/Icon";
import { useVisible } from "../controls/visible";
import { go } from "../shell/location";
import { href } from "../shell/route";
import { useApp } from "../shell/state";
import { lookOf, overall } from "./health";
import { Marks } from "./StatusCard";

/** Beyond this many, rows are all one height, so that only those in view need be drawn. */
const MANY = 40;
const ROW_HEIGHT = 60;

export function PluginCard(props: { plugin: Manifest; connectors: ConnectorStatus[] }) {
  const { plugin, connectors } = props;
  const { paused } = useApp().overview;
  return (
    <section class="card rows" aria-label={plugin.name}>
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
      {connectors.length > MANY ? (
        <Many connectors={connectors} />
      ) : (
        connectors.map((status) => <Connector key={status.name} status={status} />)
      )}
    </section>
  );
}

function Many({ connectors }: { connectors: ConnectorStatus[] }) {
  const list = useRef<HTMLDivElement>(null);
  const { first, end, style } = useVisible(list, connectors.length, ROW_HEIGHT);
  return (
    <div ref={list} class="rows many" style={{ ...style, "--row": `${ROW_HEIGHT}px` }}>
      {connectors.slice(first, end).map((status) => (
        <Connector key={status.name} status={status} />
      ))}
    </div>
  );
}

function Connector({ status }: { status: ConnectorStatus }) {
  const { paused } = useApp().overview;
  return (
    <a class="row connector" href={href({ page: "connector", name: status.name })}>
      <div class="row-text">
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
          {status.remark?.text ?? status.message}
        </p>
        {status.warning && <p class="hint warn two-lines">{status.warning.message}</p>}
      </div>
      <Badge look={lookOf(status, paused)} />
      <Icon name="forward" />
    </a>
  );
}
