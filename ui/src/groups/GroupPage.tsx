// One group: what its connectors take from it, and those connectors.

import { useState } from "preact/hooks";
import { call } from "../api/bridge";
import type { Group } from "../api/types";
import { Badge } from "../controls/Badge";
import { Button } from "../controls/Button";
import { Empty } from "../controls/Empty";
import { Group as Section } from "../controls/Group";
import { Prompt } from "../controls/Prompt";
import { NO_AUTOCORRECT } from "../form/Control";
import { BulkBar } from "../plugins/BulkBar";
import { ConnectorTree } from "../plugins/ConnectorTree";
import { useConnectorSelection } from "../plugins/connectorSelection";
import { byCondition, overall } from "../plugins/health";
import { go, replace } from "../shell/location";
import { Page } from "../shell/Page";
import { parse } from "../shell/route";
import { useApp } from "../shell/state";
import { toast } from "../shell/Toast";
import { HandlingRows } from "./HandlingRows";
import { groupTitle, lineage } from "./tree";

const PARENT = { title: "Plugins", route: { page: "plugins" } } as const;

export function GroupPage({ path }: { path: string }) {
  const { groups, connectors, paused } = useApp().overview;
  const [renaming, setRenaming] = useState(false);
  const group = groups.find((one) => one.path === path);
  const within = groups.filter((one) => lineage(groups, one.path).some((up) => up === group));
  const paths = new Set<string | null>(within.map((one) => one.path));
  const members = connectors.filter((status) => paths.has(status.group)).sort(byCondition);
  const selection = useConnectorSelection(members);

  if (!group) {
    return (
      <Page title="Group" parent={PARENT}>
        <Empty
          icon="folder"
          title="No such group"
          text="It was renamed, or its last connector has left it."
        >
          <Button onClick={() => go(PARENT.route)}>Show all connectors</Button>
        </Empty>
      </Page>
    );
  }
  return (
    <Page
      title={groupTitle(groups, path)}
      parent={PARENT}
      badge={<Badge look={overall(members, paused)} />}
      keepsScroll
      actions={
        <>
          <Button onClick={() => setRenaming(true)}>Rename…</Button>
          <Button icon="inbox" onClick={() => go({ page: "inbox", group: path })}>
            {group.unread ? `${group.unread.toLocaleString()} unread` : "Messages"}
          </Button>
        </>
      }
    >
      <Section title="For its connectors, unless they have their own">
        <HandlingRows
          owner={{ group: path }}
          name={group.name}
          own={group.own}
          parent={group.parent}
        />
      </Section>
      <BulkBar selection={selection} />
      <ConnectorTree connectors={members} selection={selection} root={path} />
      {renaming && <Rename group={group} onClose={() => setRenaming(false)} />}
    </Page>
  );
}

function Rename({ group, onClose }: { group: Group; onClose: () => void }) {
  const [name, setName] = useState(group.name);

  async function rename(path: string, name: string) {
    const renamed = await call("renameGroup", { path, name });
    const route = parse(location.hash);
    if (route.page === "group" && route.path === path) replace({ page: "group", path: renamed });
    return renamed;
  }

  async function submit() {
    const renamed = await rename(group.path, name);
    toast(`Renamed ${group.name} to ${name.trim()}.`, () => rename(renamed, group.name));
  }

  return (
    <Prompt
      title="Rename the group"
      verb="Rename"
      disabled={!name.trim() || name.trim() === group.name}
      onSubmit={submit}
      onClose={onClose}
    >
      <input
        type="text"
        name="group"
        aria-label="Name"
        value={name}
        onFocus={(event) => event.currentTarget.select()}
        onInput={(event) => setName(event.currentTarget.value)}
        {...NO_AUTOCORRECT}
      />
    </Prompt>
  );
}
