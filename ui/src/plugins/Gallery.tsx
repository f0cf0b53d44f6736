// Where adding a connector starts: paste an address, or pick a plugin.

import "./gallery.css";
import logo from "../../../icons/app.svg";
import type { Manifest } from "../api/types";
import { Button } from "../controls/Button";
import { Row } from "../controls/Group";
import { Icon, PluginIcon } from "../controls/Icon";
import { PasteBox } from "../form/PasteBox";
import { StorageNotice } from "../general/notices";
import { StartAtLogin } from "../general/StartAtLogin";
import { go } from "../shell/location";
import { Page, useTitle } from "../shell/Page";
import { href } from "../shell/route";
import { useApp } from "../shell/state";
import { beginImport } from "../transfer/ImportPage";
import { discover } from "./discovery";

/** The most popular plugins come first. The engine's own order is for matching pasted addresses. */
const FEATURED = [
  "feed",
  "imap",
  "calendar",
  "github",
  "uptime",
  "page",
  "caldav",
  "statuspage",
  "ntfy",
  "gitlab",
  "jira",
  "gitea",
  "json",
];

export function GalleryPage() {
  return (
    <Page title="Add a connector" parent={{ title: "Plugins", route: { page: "plugins" } }}>
      <Chooser />
    </Page>
  );
}

export function WelcomePage() {
  useTitle("Welcome");
  return (
    <main class="page page-scroll">
      <StorageNotice />
      <div class="column welcome">
        <header>
          <img src={logo} alt="" width={72} height={72} />
          <h1>Welcome to Perch</h1>
          <p>
            Perch sits in your tray and keeps an eye on the services you depend on. You get each
            update once, and when Perch cannot see something, it tells you.
          </p>
        </header>
        <Chooser isFirst />
      </div>
    </main>
  );
}

function Chooser({ isFirst }: { isFirst?: boolean }) {
  async function propose(text: string) {
    const [best] = (await discover(text)).offers;
    if (best) go({ page: "add", plugin: best.proposed.plugin, from: text });
  }
  return (
    <>
      <PasteBox
        label="Paste the address of something to follow"
        placeholder="A site, a feed, a repository, a calendar or your mail address"
        action="Continue"
        onSubmit={propose}
      />
      <div class="card rows">
        <Row
          title="Coming from another reader?"
          text="Drop its OPML file on this window, or settings from another Perch."
        >
          <Button icon="download" onClick={beginImport}>
            Import a file
          </Button>
        </Row>
        {isFirst && <StartAtLogin />}
      </div>
      <Cards title="Or pick a plugin" plugins={useApp().plugins} installable />
    </>
  );
}

interface CardsProps {
  title: string;
  plugins: Manifest[];
  /** Ends with the way to install one. */
  installable?: boolean;
}

export function Cards({ title, plugins, installable }: CardsProps) {
  const rank = ({ id }: Manifest) =>
    FEATURED.includes(id) ? FEATURED.indexOf(id) : FEATURED.length;
  const sorted = [...plugins].sort((a, b) => rank(a) - rank(b));
  return (
    <section class="group">
      <h2>{title}</h2>
      <div class="gallery">
        {sorted.map((plugin) => (
          <a key={plugin.id} class="card" href={href({ page: "add", plugin: plugin.id })}>
            <PluginIcon path={plugin.icon} />
            <div>
              <strong>{plugin.name}</strong>{" "}
              {plugin.package && <span class="tag">Installed · {plugin.package.version}</span>}
              <p class="hint">{plugin.description}</p>
            </div>
          </a>
        ))}
        {installable && (
          <a class="card install" href={href({ page: "install" })}>
            <span class="tile idle">
              <Icon name="package" />
            </span>
            <div>
              <strong>Install a plugin</strong>
              <p class="hint">Add another service, from a folder or an archive.</p>
            </div>
          </a>
        )}
      </div>
    </section>
  );
}
