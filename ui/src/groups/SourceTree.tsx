// The sidebar's tree of groups and connectors, with their unread counts.

import "./tree.css";
import { useId, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { call } from "../api/bridge";
import { Icon, PathIcon } from "../controls/Icon";
import { asksForMenu, type Item, menuAnchor, Popup } from "../controls/Menu";
import { useVisible } from "../controls/visible";
import { triage } from "../inbox/triage";
import { isFailing } from "../plugins/health";
import { go } from "../shell/location";
import { useRemembered } from "../shell/remembered";
import type { View } from "../shell/route";
import { useApp, useSourceIcons } from "../shell/state";
import { connectorKey, groupKey, lineage, type TreeRow, toggled, treeRows } from "./tree";

const ROW_HEIGHT = 28;
/** Deeper groups are indented no further, or their names would have no room. */
const MAX_INDENT = 5;

interface Props {
  /** The list that is shown, if any is. */
  view?: View;
  onPicked?: () => void;
}

export function SourceTree({ view, onPicked }: Props) {
  const { groups, connectors, newestMessage } = useApp().overview;
  const icons = useSourceIcons();
  const [unfolded, setUnfolded] = useRemembered("unfoldedInSidebar");
  const rows = useMemo(
    () => treeRows(groups, connectors, (path) => !unfolded.includes(path)),
    [groups, connectors, unfolded],
  );
  const id = useId();
  const list = useRef<HTMLDivElement>(null);
  const marker = useRef<HTMLDivElement>(null);
  const { first, end, style } = useVisible(list, rows.length, ROW_HEIGHT);
  const [focused, setFocused] = useState<string>();
  const [menu, setMenu] = useState<{ row: TreeRow; anchor: DOMRect }>();

  // What is shown may be inside a folded group, which is then marked in its place.
  const shownGroup = connectors.find(({ name }) => name === view?.connector)?.group ?? view?.group;
  const candidates = lineage(groups, shownGroup ?? null).map(({ path }) => groupKey(path));
  if (view?.connector) candidates.unshift(connectorKey(view.connector));
  const current = candidates.find((key) => rows.some((row) => row.key === key));
  const active = Math.max(
    0,
    rows.findIndex(({ key }) => key === (focused ?? current)),
  );
  useLayoutEffect(() => {
    if (focused) marker.current?.scrollIntoView({ block: "nearest" });
  }, [focused]);

  const viewOf = (row: TreeRow): View =>
    row.group ? { group: row.group.path } : { connector: row.connector.name };

  function pick(row: TreeRow) {
    onPicked?.();
    go({ page: "inbox", ...viewOf(row) });
  }

  function fold({ group }: TreeRow) {
    if (group) setUnfolded(toggled(unfolded, group.path));
  }

  function menuItems(row: TreeRow): Item[] {
    const unread = { ...viewOf(row), unread: true, upTo: newestMessage };
    const members = row.group ? row.members.filter(({ paused }) => !paused) : [row.connector];
    const sync = () => call("sync", { names: members.map(({ name }) => name) });
    function showSettings() {
      onPicked?.();
      go(
        row.group
          ? { page: "group", path: row.group.path }
          : { page: "connector", name: row.connector.name },
      );
    }
    return [
      { text: "Mark all read", icon: "checks", pick: () => triage([{ matching: unread }], "read") },
      // With no names, the call would sync every connector.
      ...(members.length ? [{ text: "Sync now", icon: "sync", pick: sync } as const] : []),
      { text: "Settings", icon: "sliders", pick: showSettings },
    ];
  }

  function pressed(event: KeyboardEvent) {
    const row = rows[active];
    if (!row) return;
    const { key } = event;
    const parent = rows.findLastIndex((one, index) => index < active && one.depth < row.depth);
    const next = row.group ? active + 1 : active;
    const places = { ArrowDown: active + 1, ArrowUp: active - 1, Home: 0, End: rows.length - 1 };
    const to = { ...places, ArrowLeft: parent, ArrowRight: next }[key];
    if (asksForMenu(event)) setMenu({ row, anchor: menuAnchor(event, marker.current) });
    else if (key === "Enter" || key === " ") pick(row);
    else if (row.group && key === (row.isFolded ? "ArrowRight" : "ArrowLeft")) fold(row);
    else if (to !== undefined) setFocused(rows[to]?.key ?? row.key);
    else return;
    event.preventDefault();
  }

  function clicked(event: MouseEvent, row: TreeRow) {
    setFocused(row.key);
    if (event.target instanceof Element && event.target.closest(".source-fold")) fold(row);
    else pick(row);
  }

  return (
    <>
      <div
        ref={list}
        class="source-tree"
        style={{ ...style, "--row": `${ROW_HEIGHT}px` }}
        role="tree"
        aria-label="Sources"
        aria-activedescendant={active >= first && active < end ? `${id}-${active}` : undefined}
        tabIndex={0}
        onKeyDown={pressed}
      >
        <div ref={marker} class="source-marker" style={{ top: `${active * ROW_HEIGHT}px` }} />
        {rows.slice(first, end).map((row, offset) => {
          const { name, unread } = row.group ?? row.connector;
          const fails = row.group
            ? row.isFolded && row.members.some(isFailing)
            : isFailing(row.connector);
          return (
            // biome-ignore lint/a11y: the tree holds the focus and takes the keys for its rows
            <div
              key={row.key}
              id={`${id}-${first + offset}`}
              class={groups.length ? "source" : "source flat"}
              style={{ "--depth": Math.min(row.depth, MAX_INDENT) }}
              role="treeitem"
              aria-level={row.depth + 1}
              aria-expanded={row.group && !row.isFolded}
              aria-selected={row.key === current}
              onClick={(event) => clicked(event, row)}
              onContextMenu={(event) => {
                event.preventDefault();
                setFocused(row.key);
                setMenu({ row, anchor: menuAnchor(event) });
              }}
            >
              {row.group && (
                <span class="source-fold">
                  <Icon name={row.isFolded ? "forward" : "down"} />
                </span>
              )}
              {row.group ? <Icon name="folder" /> : <PathIcon path={icons.get(name)} />}
              <bdi class="clip" title={name}>
                {name}
              </bdi>
              {fails && <Icon name="alert" label="Not syncing" />}
              {!row.group && row.connector.paused && <Icon name="pause" label="Paused" />}
              {unread > 0 && (
                <span class="source-count">
                  {unread.toLocaleString()}
                  <span class="spoken"> unread</span>
                </span>
              )}
            </div>
          );
        })}
      </div>
      {menu && (
        <Popup
          label="Source actions"
          anchor={menu.anchor}
          items={menuItems(menu.row)}
          onClose={() => setMenu(undefined)}
        />
      )}
    </>
  );
}
