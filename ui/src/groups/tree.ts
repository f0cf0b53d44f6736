// Groups and their connectors as the rows of a tree.

import type { ConnectorStatus, Group } from "../api/types";

export type TreeRow<C = ConnectorStatus> = { key: string; depth: number } & (
  | { group: Group; isFolded: boolean /** Also those of the groups within it. */; members: C[] }
  | { group?: undefined; connector: C }
);

type Member = Pick<ConnectorStatus, "name" | "group">;

/**
 * In each group, the groups within it come first. A group with none of `connectors` is left out.
 * `root` limits the tree to what is inside that group.
 */
export function treeRows<C extends Member>(
  groups: Group[],
  connectors: C[],
  isFolded: (path: string) => boolean,
  root: string | null = null,
): TreeRow<C>[] {
  const subgroups = byKey(groups, ({ parent }) => parent);
  const direct = byKey(connectors, ({ group }) => group);

  function within(path: string | null, depth: number): { rows: TreeRow<C>[]; members: C[] } {
    const own = direct.get(path) ?? [];
    const inner = (subgroups.get(path) ?? []).map((group) => {
      const { rows, members } = within(group.path, depth + 1);
      const row = {
        key: groupKey(group.path),
        depth,
        group,
        members,
        isFolded: isFolded(group.path),
      };
      return { rows: members.length ? [row, ...(row.isFolded ? [] : rows)] : [], members };
    });
    const leaves = own.map((connector) => ({
      key: connectorKey(connector.name),
      depth,
      connector,
    }));
    return {
      rows: [...inner.flatMap(({ rows }) => rows), ...leaves],
      members: [...inner.flatMap(({ members }) => members), ...own],
    };
  }
  return within(root, 0).rows;
}

export const groupKey = (path: string) => `group:${path}`;
export const connectorKey = (name: string) => `connector:${name}`;

function byKey<T>(items: T[], keyOf: (item: T) => string | null): Map<string | null, T[]> {
  const sorted = new Map<string | null, T[]>();
  for (const item of items) {
    const alike = sorted.get(keyOf(item));
    if (alike) alike.push(item);
    else sorted.set(keyOf(item), [item]);
  }
  return sorted;
}

/** The group with this path, and then those above it. */
export function lineage(groups: Group[], path: string | null): Group[] {
  const group = groups.find((one) => one.path === path);
  return group ? [group, ...lineage(groups, group.parent)] : [];
}

/** "Work › Clients". */
export function groupTitle(groups: Group[], path: string): string {
  const names = lineage(groups, path).map(({ name }) => name);
  return names.reverse().join(" › ") || path;
}

export function toggled(paths: string[], path: string): string[] {
  return paths.includes(path) ? paths.filter((one) => one !== path) : [...paths, path];
}
