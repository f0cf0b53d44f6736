// Settings › Plugins: every connector, under its group or under its plugin.

import "./plugins.css";
import { useState } from "preact/hooks";
import { Badge } from "../controls/Badge";
import { Button } from "../controls/Button";
import { Empty } from "../controls/Empty";
import { matching } from "../controls/matching";
import { Search } from "../controls/Search";
import { Segments } from "../controls/Segments";
import { SyncStoppedNotice } from "../general/notices";
import { go } from "../shell/location";
import { Page } from "../shell/Page";
import { useRemembered } from "../shell/remembered";
import { manifestOf, useApp } from "../shell/state";
import { BulkBar } from "./BulkBar";
import { ConnectorTree } from "./ConnectorTree";
import { useConnectorSelection } from "./connectorSelection";
import { Cards } from "./Gallery";
import { byCondition, overall, searchText, worstWord } from "./health";
import { PluginCard } from "./PluginCard";
import { SyncAllButton } from "./SyncAllButton";

const SEARCH_THRESHOLD = 8;

/** The search is still there after a visit to a connector. */
let lastTyped = "";

export function PluginsPage() {
  const { overview, plugins } = useApp();
  const [typed, setTyped] = useState(lastTyped);
  const [byPlugin, setByPlugin] = useRemembered("listsByPlugin");
  const hasGroups = overview.groups.length > 0;
  const byGroup = hasGroups && !byPlugin;
  const fits = matching(typed);
  const connectors = overview.connectors
    .filter((status) => !typed || fits(searchText(status, overview.paused)))
    .sort(byCondition);
  const selection = useConnectorSelection(connectors);
  const installed = plugins.filter((plugin) => plugin.package && !typed).map(({ id }) => id);
  const used = [...new Set([...connectors.map((status) => status.plugin), ...installed])];
  const worst = worstWord(connectors, overview.paused);

  function narrow(text: string) {
    lastTyped = text;
    setTyped(text);
    document.querySelector(".page-scroll")?.scrollTo({ top: 0 });
  }

  return (
    <Page
      title="Plugins"
      keepsScroll
      actions={
        <>
          {(overview.connectors.length > SEARCH_THRESHOLD || typed) && (
            <Search
              label="Search connectors"
              results=".connector a"
              text={typed}
              onInput={narrow}
            />
          )}
          {overview.connectors.length > 0 && <SyncAllButton />}
          <Button kind="primary" icon="plus" onClick={() => go({ page: "gallery" })}>
            Add connector
          </Button>
        </>
      }
    >
      <SyncStoppedNotice />
      {used.length === 0 &&
        (typed ? (
          <Empty
            icon="search"
            title="No matches"
            text="Search by name, address, group, plugin or state."
          />
        ) : (
          <Empty
            icon="plug"
            title="No connectors yet"
            text="A connector follows one feed or account for you. Pick a plugin to add your first."
          />
        ))}
      {connectors.length > 0 && (
        <BulkBar selection={selection}>
          {byGroup && worst && !typed && (
            <Button kind="quiet" hint="Show only these" onClick={() => narrow(worst)}>
              <Badge look={overall(connectors, overview.paused)} />
            </Button>
          )}
          {hasGroups && (
            <Segments
              label="List"
              options={[
                [false, "By group"],
                [true, "By plugin"],
              ]}
              value={byPlugin}
              onChange={setByPlugin}
            />
          )}
        </BulkBar>
      )}
      {byGroup && connectors.length > 0 && (
        <ConnectorTree connectors={connectors} selection={selection} unfolded={Boolean(typed)} />
      )}
      {(byGroup ? installed : used).map((id) => (
        <PluginCard
          key={id}
          plugin={manifestOf(plugins, id)}
          connectors={connectors.filter((status) => status.plugin === id)}
          selection={byGroup ? undefined : selection}
        />
      ))}
      {!typed && (
        <Cards
          title="Not set up yet"
          plugins={plugins.filter(({ id }) => !used.includes(id))}
          installable
        />
      )}
    </Page>
  );
}
