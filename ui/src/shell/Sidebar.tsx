// The list of pages and the tree of sources, and below them one line on whether anything needs the user.

import { useRef, useState } from "preact/hooks";
import logo from "../../../icons/app.svg";
import { Badge } from "../controls/Badge";
import { Dialog } from "../controls/Dialog";
import { Icon, type IconName } from "../controls/Icon";
import { SourceTree } from "../groups/SourceTree";
import { SECTIONS } from "../inbox/view";
import { isFailing } from "../plugins/health";
import { lookOfGlance } from "../today/attention";
import { useKeys } from "./keys";
import { go } from "./location";
import { href, type Route, type Section, type View } from "./route";
import { useApp } from "./state";

export function Sidebar({ route }: { route: Route }) {
  const { overview } = useApp();
  const failing = overview.connectors.filter(isFailing).length;
  const on = (...pages: Route["page"][]) => pages.includes(route.page);
  const view = route.page === "inbox" ? route : undefined;
  const section = view?.section;
  useKeys({
    "mod+t": () => go({ page: "today" }),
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
      <div class="sidebar-scroll">
        <Entry
          to={{ page: "today" }}
          icon="sun"
          title="Today"
          current={on("home", "today")}
          count={{
            value: overview.glance.incidents + overview.glance.failing,
            of: "to deal with",
            bad: true,
          }}
        />
        <Entry
          to={{ page: "inbox" }}
          icon="inbox"
          title="Inbox"
          current={on("inbox") && !section && !view?.group && !view?.connector}
          count={{ value: overview.unread, of: "unread" }}
        />
        {(Object.keys(SECTIONS) as Section[]).map((one) => (
          <Entry
            key={one}
            to={{ page: "inbox", section: one }}
            icon={SECTIONS[one].icon}
            title={SECTIONS[one].title}
            current={section === one}
          />
        ))}
        {overview.connectors.length > 0 && <Sources view={section ? undefined : view} />}
      </div>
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
        count={{ value: overview.failingRules.length, of: "failing", bad: true }}
      />
      <h2 class="wide-only">Settings</h2>
      <Entry
        to={{ page: "plugins" }}
        icon="plug"
        title="Plugins"
        current={on("plugins", "connector", "group", "gallery", "add", "install", "package")}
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

/** A narrow sidebar has no room for the tree, so a button opens it. */
function Sources({ view }: { view?: View }) {
  const [open, setOpen] = useState(false);
  const button = useRef<HTMLButtonElement>(null);
  const close = () => setOpen(false);
  const beside = () => new DOMRect(button.current?.getBoundingClientRect().right ?? 0, 4);
  return (
    <>
      <div class="sidebar-sources">
        <h2>Sources</h2>
        <SourceTree view={view} />
      </div>
      <button
        ref={button}
        type="button"
        class="entry narrow-only"
        title={open ? undefined : "Sources"}
        aria-label="Sources"
        aria-haspopup="dialog"
        aria-current={view?.group || view?.connector ? "page" : undefined}
        onClick={() => setOpen(true)}
      >
        <Icon name="folder" />
      </button>
      {open && (
        <Dialog label="Sources" anchor={beside()} onClose={close}>
          <div class="sources-popup">
            <SourceTree view={view} onPicked={close} />
          </div>
        </Dialog>
      )}
    </>
  );
}

/** The same value and words as the tray. */
function Health() {
  const { glance } = useApp().overview;
  return (
    <a class="sidebar-health" href={href({ page: "today" })} title={glance.text}>
      <Badge look={lookOfGlance(glance)} />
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
