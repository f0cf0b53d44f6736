// The window's pages and their addresses. Notifications and the tray use the same addresses.

import type { Classification } from "../api/types";

const SECTIONS = ["starred", "snoozed", "archive"] as const;
const CLASSES: Classification[] = ["personal", "work", "automated", "spam"];

export type Section = (typeof SECTIONS)[number];

/** The filter on the list of messages. Without a folder, it is the inbox itself. */
export interface View {
  section?: Section;
  /** A path. It takes in the groups inside it. */
  group?: string;
  connector?: string;
  channel?: string;
  classification?: Classification;
  /** This priority or a higher one. */
  priority?: "high";
}

export type Route =
  | { page: "home" }
  | { page: "today" }
  | ({ page: "inbox"; message?: number } & View)
  | { page: "watches" }
  | { page: "newWatch"; runs?: string }
  | { page: "watch"; id: number }
  | { page: "rules" }
  | { page: "newRule"; message?: number }
  | { page: "rule"; id: number }
  | { page: "plugins" }
  | { page: "install"; path?: string }
  | { page: "package"; plugin: string }
  | { page: "connector"; name: string }
  | { page: "group"; path: string }
  | { page: "gallery" }
  | { page: "add"; plugin: string; from?: string }
  | { page: "import" }
  | { page: "general" };

/** An address that names no page leads home. */
export function parse(hash: string): Route {
  const [path = "", ...rest] = hash.replace(/^#/, "").split("?");
  const query = new URLSearchParams(rest.join("?"));
  const [area, section, item] = path.split("/").filter(Boolean).map(decode);
  if (area === "today") return { page: "today" };
  if (area === "inbox") {
    return {
      page: "inbox",
      section: SECTIONS.find((known) => known === section),
      group: query.get("group") || undefined,
      connector: query.get("connector") || undefined,
      channel: query.get("channel") || undefined,
      classification: CLASSES.find((one) => one === query.get("classification")),
      priority: query.get("priority") === "high" ? "high" : undefined,
      message: id(query.get("message")),
    };
  }
  if (area === "rules") {
    if (section === "new") return { page: "newRule", message: id(query.get("message")) };
    const rule = id(section);
    return rule === undefined ? { page: "rules" } : { page: "rule", id: rule };
  }
  if (area === "watches") {
    if (section === "new") return { page: "newWatch", runs: query.get("runs") ?? undefined };
    const watch = id(section);
    return watch === undefined ? { page: "watches" } : { page: "watch", id: watch };
  }
  if (area !== "settings") return { page: "home" };
  if (section === "general") return { page: "general" };
  if (section === "groups" && item) return { page: "group", path: item };
  if (section === "import") return { page: "import" };
  if (section === "install") return { page: "install", path: query.get("path") ?? undefined };
  if (section === "installed" && item) return { page: "package", plugin: item };
  if (section === "add") {
    const from = query.get("from") ?? undefined;
    return item ? { page: "add", plugin: item, from } : { page: "gallery" };
  }
  return item ? { page: "connector", name: item } : { page: "plugins" };
}

export function href(route: Route): string {
  switch (route.page) {
    case "home":
      return "#/";
    case "today":
      return "#/today";
    case "inbox": {
      const { section, group, connector, channel, classification, priority, message } = route;
      const narrowed = query({ group, connector, channel, classification, priority, message });
      return `#/inbox${section ? `/${section}` : ""}${narrowed}`;
    }
    case "rules":
      return "#/rules";
    case "newRule":
      return `#/rules/new${query({ message: route.message })}`;
    case "rule":
      return `#/rules/${route.id}`;
    case "install":
      return `#/settings/install${query({ path: route.path })}`;
    case "package":
      return `#/settings/installed/${encodeURIComponent(route.plugin)}`;
    case "watches":
      return "#/watches";
    case "newWatch":
      return `#/watches/new${query({ runs: route.runs })}`;
    case "watch":
      return `#/watches/${route.id}`;
    case "plugins":
      return "#/settings/plugins";
    case "connector":
      return `#/settings/plugins/${encodeURIComponent(route.name)}`;
    case "group":
      return `#/settings/groups/${encodeURIComponent(route.path)}`;
    case "gallery":
      return "#/settings/add";
    case "add":
      return `#/settings/add/${encodeURIComponent(route.plugin)}${query({ from: route.from })}`;
    case "import":
      return "#/settings/import";
    case "general":
      return "#/settings/general";
  }
}

function query(values: Record<string, string | number | undefined>): string {
  const pairs = Object.entries(values).flatMap(([key, value]) =>
    value === undefined ? [] : `${key}=${encodeURIComponent(value)}`,
  );
  return pairs.length ? `?${pairs.join("&")}` : "";
}

function id(text: string | null | undefined): number | undefined {
  return text && /^\d+$/.test(text) ? Number(text) : undefined;
}

function decode(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}
