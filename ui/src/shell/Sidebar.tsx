// The list of pages, and below it one line on whether Perch can see everything.

import logo from "../../../icons/app.svg";
import { Badge } from "../controls/Badge";
import { Icon, type IconName } from "../controls/Icon";
import { isFailing, overall } from "../plugins/health";
import { lookOf } from "../watches/progress";
import { useKeys } from "./keys";
import { go } from "./location";
import { href, type Route } from "./route";
import { useApp } from "./state";

export function Sidebar({ route }: { route: Route }) {
  const { overview } = useApp();
  const failing = overview.connectors.filter(isFailing).length;
  const on = (...pages: Route["page"][]) => pages.includes(route.page);
  useKeys({
    "mod+1": () => go({ page: "inbox" }),
    "mod+2": () => go({ page: "watches" }),
    "mod+,": () => go({ page: "plugins" }),
    "mod+n": () => go({ page: "gallery" }),
  });

  return (
    <nav class="sidebar" aria-label="Pages">
      <div class="brand">
        <img src={logo} alt="" width={24} height={24} />
        <span class="wide-only">Perch</span>
      </div>
      <Entry
        to={{ page: "inbox" }}
        icon="inbox"
        title="Inbox"
        current={on("inbox") || (on("home") && overview.connectors.length > 0)}
        count={{ value: overview.unread, of: "unread" }}
      />
      <Entry
        to={{ page: "watches" }}
        icon="eye"
        title="Watches"
        current={on("watches", "newWatch", "watch")}
        count={{ value: overview.watches.length, of: "running" }}
      />
      <h2 class="wide-only">Settings</h2>
      <Entry
        to={{ page: "plugins" }}
        icon="plug"
        title="Plugins"
        current={on("plugins", "connector", "gallery", "add")}
        count={{ value: failing, of: "failing", bad: true }}
      />
      <Entry to={{ page: "general" }} icon="sliders" title="General" current={on("general")} />
      {overview.connectors.length > 0 && <Health />}
    </nav>
  );
}

function Health() {
  const { connectors, watches, paused } = useApp().overview;
  const look = overall(connectors, paused);
  const blind = look.tone !== "bad" && watches.find(({ failure }) => failure);
  const to: Route = blind
    ? { page: "watch", id: blind.id }
    : { page: paused ? "general" : "plugins" };
  return (
    <a class="sidebar-health" href={href(to)}>
      <Badge look={blind ? lookOf(blind) : look} />
    </a>
  );
}

interface EntryProps {
  to: Route;
  icon: IconName;
  title: string;
  current: boolean;
  count?: { value: number; of: string; bad?: boolean };
}

function Entry({ to, icon, title, current, count }: EntryProps) {
  return (
    <a class="entry" href={href(to)} title={title} aria-current={current ? "page" : undefined}>
      <Icon name={icon} />
      <span class="wide-only">{title}</span>
      {count && count.value > 0 && (
        <span class={count.bad ? "count bad" : "count"}>
          {count.value > 999 ? "999+" : count.value}
          <span class="spoken"> {count.of}</span>
        </span>
      )}
    </a>
  );
}
