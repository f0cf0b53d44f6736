// One connector: how it is doing, its settings and its log. A "Sync Error" leads here.

import "./connector.css";
import { useLayoutEffect, useState } from "preact/hooks";
import { call } from "../api/bridge";
import { useLive } from "../api/live";
import type { ConnectorDetail, ConnectorStatus } from "../api/types";
import { Badge } from "../controls/Badge";
import { Button } from "../controls/Button";
import { Empty } from "../controls/Empty";
import { Row } from "../controls/Group";
import { Notice } from "../controls/Notice";
import { focusField } from "../form/Fields";
import { discardUnsavedEdits } from "../form/unsaved";
import { SyncStoppedNotice } from "../general/notices";
import { HandlingRows } from "../groups/HandlingRows";
import { MoveMenu } from "../groups/MoveMenu";
import { groupTitle } from "../groups/tree";
import { Tools } from "../packages/Tools";
import { go, previousRoute, replace } from "../shell/location";
import { Page } from "../shell/Page";
import { manifestOf, useApp } from "../shell/state";
import { removalToast, toast } from "../shell/Toast";
import { useNow } from "../time/now";
import { Capped } from "../today/Capped";
import { IncidentRow } from "../today/IncidentRow";
import { ConnectorForm } from "./ConnectorForm";
import { lookOf } from "./health";
import { Log } from "./Log";
import { StatusCard } from "./StatusCard";
import { UptimeCard } from "./UptimeCard";

const PARENT = { title: "Plugins", route: { page: "plugins" } } as const;

export function ConnectorPage({ name }: { name: string }) {
  const { data, error } = useLive("connector", { name });
  const { paused } = useApp().overview;
  const [back] = useState(wayBack);
  const status = error?.code === "notFound" ? undefined : data?.status;

  return (
    <Page
      title={name}
      parent={PARENT}
      back={back}
      badge={status && <Badge look={lookOf(status, paused)} />}
      actions={
        status && (
          <>
            <Button
              icon={status.paused ? "play" : "pause"}
              onClick={() => call("pauseConnector", { name, paused: !status.paused })}
            >
              {status.paused ? "Resume" : "Pause"}
            </Button>
            <Button icon="sync" onClick={() => call("sync", { names: [name] })}>
              Sync now
            </Button>
          </>
        )
      }
    >
      {error?.code === "notFound" ? (
        <Empty icon="plug" title="No such connector" text="It was removed or renamed.">
          <Button onClick={() => go(PARENT.route)}>Show all connectors</Button>
        </Empty>
      ) : (
        <>
          {error && <Notice tone="bad" text={error.message} detail={error.detail} />}
          <Incidents of={name} />
          {data && <Connector detail={data} />}
        </>
      )}
    </Page>
  );
}

/** Back leads to the list that the connector was opened from. */
function wayBack() {
  const route = previousRoute();
  if (route?.page === "import") return { title: "Import", route };
  return route?.page === "group" ? { title: "Group", route } : PARENT;
}

function Handling({ status }: { status: ConnectorStatus }) {
  const { groups } = useApp().overview;
  const { name, group, own } = status;
  return (
    <div class="card rows">
      <Row title="Group">
        {group !== null && (
          <Button kind="quiet" onClick={() => go({ page: "group", path: group })}>
            Its settings
          </Button>
        )}
        <MoveMenu connectors={[status]} kind="select">
          <bdi class="clip">{group === null ? "No group" : groupTitle(groups, group)}</bdi>
        </MoveMenu>
      </Row>
      <HandlingRows owner={{ connector: name }} name={name} own={own} parent={group} />
    </div>
  );
}

function Incidents({ of }: { of: string }) {
  const now = useNow(15);
  return (
    <Capped
      title="Wrong right now"
      items={useApp().overview.incidents.filter(({ connector }) => connector === of)}
      row={(incident) => <IncidentRow key={incident.id} incident={incident} now={now} />}
    />
  );
}

function Connector({ detail }: { detail: ConnectorDetail }) {
  const { plugins, visits } = useApp();
  const { name, failure, warning } = detail.status;
  const plugin = manifestOf(plugins, detail.status.plugin);

  // Only on arrival: a failure that comes later must not take the cursor from someone typing.
  useLayoutEffect(() => {
    const faulty = failure?.field ?? warning?.field;
    if (faulty) focusField(faulty);
  }, [visits]);

  function saved(newName: string) {
    toast("Saved.");
    if (newName === name) return document.querySelector(".page-scroll")?.scrollTo({ top: 0 });
    discardUnsavedEdits();
    replace({ page: "connector", name: newName });
  }

  async function remove() {
    const id = await call("removeConnector", { name, undoable: true });
    discardUnsavedEdits();
    replace(PARENT.route);
    removalToast(`Removed ${name}.`, () => call("restoreConnector", { id }));
  }

  return (
    <>
      <SyncStoppedNotice />
      <StatusCard detail={detail} plugin={plugin} />
      {detail.charts.length > 0 && <UptimeCard charts={detail.charts} />}
      <Handling status={detail.status} />
      <section class="group">
        <h2>{plugin.name} settings</h2>
        <ConnectorForm plugin={plugin} existing={detail} onSaved={saved} />
      </section>
      {plugin.package && <Tools connector={name} />}
      {plugin.package && (
        <div class="card">
          <Row
            title={`${plugin.name} ${plugin.package.version}`}
            text="The plugin that it runs on."
          >
            <Button onClick={() => go({ page: "package", plugin: plugin.id })}>
              Show the plugin
            </Button>
          </Row>
        </div>
      )}
      <Log lines={detail.log} />
      <div class="card">
        <Row title="Remove this connector" text="Its messages and saved secrets go with it.">
          <Button kind="danger" icon="trash" onClick={remove}>
            Remove
          </Button>
        </Row>
      </div>
    </>
  );
}
