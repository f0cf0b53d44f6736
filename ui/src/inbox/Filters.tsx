// The bar that narrows the list: to a group, a connector, a channel, a classification or what is
// important, and to the unread.

import { useLive } from "../api/live";
import type { ChannelCount, Group } from "../api/types";
import { type Item, Menu } from "../controls/Menu";
import { Segments } from "../controls/Segments";
import { groupTitle } from "../groups/tree";
import { useKeys } from "../shell/keys";
import { go } from "../shell/location";
import type { View } from "../shell/route";
import { useApp } from "../shell/state";
import { CLASSIFICATIONS, classifications } from "./view";

interface Props {
  view: View;
  unreadOnly: boolean;
  onUnreadOnly: (only: boolean) => void;
}

export function Filters({ view, unreadOnly, onUnreadOnly }: Props) {
  const { overview } = useApp();
  const facets = useLive("facets", {}).data;
  useKeys({ "shift+u": () => onUnreadOnly(!unreadOnly) });

  function item(text: string, to: View, unread = 0): Item {
    return {
      text,
      // Unread messages are always in the inbox, so the counts would mislead in any other folder.
      note: unread && !view.section ? `${unread.toLocaleString()} unread` : undefined,
      current: nameOf(to, []) === nameOf(view, []) && to.group === view.group,
      pick: () => go({ page: "inbox", section: view.section, ...to }),
    };
  }

  function items(): Item[] {
    const classed = new Map(facets?.classifications);
    const channels = new Map<string, ChannelCount[]>();
    for (const one of facets?.channels ?? []) {
      channels.set(one.connector, [...(channels.get(one.connector) ?? []), one]);
    }
    const connectors = [...overview.connectors].sort((a, b) => +!a.unread - +!b.unread);
    return [
      { ...item("Everything", {}, overview.unread), icon: "inbox" },
      { ...item("Important", { priority: "high" }, facets?.important), icon: "flag" },
      ...classifications.map(
        ([classification, text]): Item => ({
          ...item(text, { classification }, classed.get(classification)),
          icon: "tag",
        }),
      ),
      ...overview.groups.map(
        ({ path, unread }): Item => ({
          ...item(groupTitle(overview.groups, path), { group: path }, unread),
          icon: "folder",
        }),
      ),
      ...connectors.flatMap(({ name: connector, unread }): Item[] => {
        const own = channels.get(connector) ?? [];
        return [
          { ...item(connector, { connector }, unread), icon: "plug" },
          ...(own.length < 2 ? [] : own).map(({ channel, unread }) => ({
            ...item(channel, { connector, channel }, unread),
            under: connector,
          })),
        ];
      }),
    ];
  }

  return (
    <div class="inbox-filters">
      <Menu label="Filter" kind="select" shortcut="f" items={items}>
        <bdi class="clip">{nameOf(view, overview.groups) || "Everything"}</bdi>
      </Menu>
      <Segments
        label="Show"
        options={[
          [false, "All"],
          [true, "Unread"],
        ]}
        value={unreadOnly}
        onChange={onUnreadOnly}
      />
    </div>
  );
}

function nameOf(
  { group, connector, channel, classification, priority }: View,
  groups: Group[],
): string {
  return [
    group && groupTitle(groups, group),
    connector,
    channel,
    classification && CLASSIFICATIONS[classification],
    priority && "Important",
  ]
    .filter(Boolean)
    .join(" › ");
}
