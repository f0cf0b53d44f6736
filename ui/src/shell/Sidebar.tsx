// The list of pages, and below it one line on whether Perch can see everything.

import logo from "../../../icons/app.svg";
import { useLive } from "../api/live";
import { Badge } from "../controls/Badge";
import { Icon, type IconName } from "../controls/Icon";
import { SHELVES } from "../inbox/view";
import { isFailing, overall } from "../plugins/health";
import { lookOf } from "../watches/progress";
import { useKeys } from "./keys";
import { go } from "./location";
import { href, type Route, type Shelf } from "./route";
import { useApp } from "./state";

export function Sidebar({ route }: { route: Route }) {
  const { overview } = useApp();
  const failing = overview.connectors.filter(isFailing).length;
  const on = (...pages: Route["page"][]) => pages.includes(route.page);
  const shelf = route.page === "inbox" ? route.shelf : undefined;
  const failingRules = useLive("rules", {}).data?.filter((view) => view.failing).length ?? 0;
  useKeys({
    "mod+1": () => go({ page: "inbox" }),
    "mod+2": () => go({ page: "watches" }),
    "mod+3": () => go({ page: "rules" }),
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
        current={(on("inbox") && !shelf) || (on("home") && overview.connectors.length > 0)}
        count={{ value: overview.unread, of: "unread" }}
      />
      {(Object.keys(SHELVES) as Shelf[]).map((one) => (
        <Entry
          key={one}
          to={{ page: "inbox", shelf: one }}
          icon={SHELVES[one].icon}
          title={SHELVES[one].title}
          current={shelf === one}
        />
      ))}
      <hr />
      <Entry
        to={{ page: "watches" }}
        icon="eye"
        title="Watches"
        current={on("watches", "newWatch", "watch")}
        count={{ value: overview.watches.length, of: "running" }}
      />
      <Entry
        to={{ page: "rules" }}
        icon="bolt"
        title="Rules"
        current={on("rules", "newRule", "rule")}
        count={{ value: failingRules, of: "failing", bad: true }}
      />
      <h2 class="wide-only">Settings</h2>
      <Entry
        to={{ page: "plugins" }}
        icon="plug"
        title="Plugins"
        current={on("plugins", "connector", "gallery", "add", "install", "package")}
        count={{ value: failing, of: "failing", bad: true }}
      />
      <Entry
        to={{ page: "general" }}
        icon="sliders"
        title="General"
        current={on("general", "import")}
      />
      {overview.connectors.length > 0 && <Health />}
    </nav>
  );
}

function Health() {
  const { connectors, watches, paused, offline } = useApp().overview;
  const worst = overall(connectors, paused);
  const look = offline && worst.tone === "warn" ? { ...worst, word: "Offline" } : worst;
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
    <a class="entry" href={href(to)} aria-current={current ? "page" : undefined}>
      <span class="tip" title={title} aria-hidden="true" />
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
