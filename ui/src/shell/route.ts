// The window's pages and their addresses. Notifications and the tray use the same addresses.

export type Route =
  | { page: "home" }
  | { page: "inbox"; connector?: string; message?: number }
  | { page: "watches" }
  | { page: "newWatch"; runs?: string }
  | { page: "watch"; id: number }
  | { page: "plugins" }
  | { page: "connector"; name: string }
  | { page: "gallery" }
  | { page: "add"; plugin: string; from?: string }
  | { page: "general" };

/** An address that names no page leads home. */
export function parse(hash: string): Route {
  const [path = "", ...rest] = hash.replace(/^#/, "").split("?");
  const query = new URLSearchParams(rest.join("?"));
  const [area, section, item] = path.split("/").filter(Boolean).map(decode);
  if (area === "inbox") {
    const connector = query.get("connector") || undefined;
    return { page: "inbox", connector, message: id(query.get("message")) };
  }
  if (area === "watches") {
    if (section === "new") return { page: "newWatch", runs: query.get("runs") ?? undefined };
    const watch = id(section);
    return watch === undefined ? { page: "watches" } : { page: "watch", id: watch };
  }
  if (area !== "settings") return { page: "home" };
  if (section === "general") return { page: "general" };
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
    case "inbox":
      return `#/inbox${query({ connector: route.connector, message: route.message })}`;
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
    case "gallery":
      return "#/settings/add";
    case "add":
      return `#/settings/add/${encodeURIComponent(route.plugin)}${query({ from: route.from })}`;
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
