// Settings › Plugins: each plugin with its overall status and its connectors.

import "./plugins.css";
import type { ConnectorStatus, Manifest } from "../api/types";
import { Badge } from "../controls/Badge";
import { Button } from "../controls/Button";
import { Empty } from "../controls/Empty";
import { Icon, PluginIcon } from "../controls/Icon";
import { PausedNotice } from "../general/notices";
import { go } from "../shell/location";
import { Page } from "../shell/Page";
import { href } from "../shell/route";
import { manifestOf, useApp } from "../shell/state";
import { Cards } from "./Gallery";
import { isFailing, lookOf, overall } from "./health";
import { Marks } from "./StatusCard";
import { SyncAllButton } from "./SyncAllButton";

export function PluginsPage() {
  const { overview, plugins } = useApp();
  const connectors = [...overview.connectors].sort((a, b) => +isFailing(b) - +isFailing(a));
  const used = [...new Set(connectors.map((status) => status.plugin))];
  const unused = plugins.filter((plugin) => !used.includes(plugin.id));

  return (
    <Page
      title="Plugins"
      actions={
        <>
          {connectors.length > 0 && <SyncAllButton />}
          <Button kind="primary" icon="plus" onClick={() => go({ page: "gallery" })}>
            Add connector
          </Button>
        </>
      }
    >
      <PausedNotice />
      {connectors.length === 0 && (
        <Empty
          icon="plug"
          title="No connectors yet"
          text="A connector follows one feed or account for you. Pick a plugin to add your first."
        />
      )}
      {used.map((id) => (
        <PluginCard
          key={id}
          plugin={manifestOf(plugins, id)}
          connectors={connectors.filter((status) => status.plugin === id)}
        />
      ))}
      {unused.length > 0 && <Cards title="Not set up yet" plugins={unused} />}
    </Page>
  );
}

function PluginCard({ plugin, connectors }: { plugin: Manifest; connectors: ConnectorStatus[] }) {
  const { paused } = useApp().overview;
  return (
    <section class="card rows" aria-label={plugin.name}>
      <header class="row plugin-head">
        <PluginIcon path={plugin.icon} />
        <h2 class="row-text">{plugin.name}</h2>
        <Badge look={overall(connectors, paused)} />
        <Button
          icon="plus"
          label={`New ${plugin.name} connector`}
          onClick={() => go({ page: "add", plugin: plugin.id })}
        />
      </header>
      {connectors.map((status) => (
        <a
          key={status.name}
          class="row connector"
          href={href({ page: "connector", name: status.name })}
        >
          <div class="row-text">
            <div class="connector-name">
              <strong class="clip" dir="auto">
                {status.name}
              </strong>
              <Marks status={status} />
            </div>
            <p class="hint two-lines">{status.message}</p>
            {status.warning && <p class="hint warn two-lines">{status.warning.message}</p>}
          </div>
          <Badge look={lookOf(status, paused)} />
          <Icon name="forward" />
        </a>
      ))}
    </section>
  );
}
