// Where adding a connector starts: paste an address, or pick a plugin.

import "./gallery.css";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import logo from "../../../icons/app.svg";
import { asApiError, call } from "../api/bridge";
import type { Manifest } from "../api/types";
import { Button } from "../controls/Button";
import { Icon, PluginIcon } from "../controls/Icon";
import { VERBATIM } from "../form/Control";
import { go } from "../shell/location";
import { Page, useTitle } from "../shell/Page";
import { href } from "../shell/route";
import { useApp } from "../shell/state";

export function GalleryPage() {
  return (
    <Page title="Add a connector" parent={{ title: "Plugins", route: { page: "plugins" } }}>
      <PasteBox />
      <Cards title="Or pick a plugin" plugins={useApp().plugins} />
    </Page>
  );
}

export function WelcomePage() {
  useTitle("Welcome");
  return (
    <main class="page page-scroll">
      <div class="column welcome">
        <header>
          <img src={logo} alt="" width={72} height={72} />
          <h1>Welcome to Perch</h1>
          <p>
            Perch sits in your tray and keeps an eye on the services you depend on. You get each
            update once, and when Perch cannot see something, it tells you.
          </p>
        </header>
        <PasteBox />
        <Cards title="Or pick a plugin" plugins={useApp().plugins} />
      </div>
    </main>
  );
}

function PasteBox() {
  const [text, setText] = useState("");
  const [error, setError] = useState<string>();
  const box = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => box.current?.focus(), []);

  async function submit(event: Event) {
    event.preventDefault();
    if (!text.trim()) return box.current?.focus();
    try {
      const { plugin } = await call("propose", { text });
      go({ page: "add", plugin, from: text });
    } catch (thrown) {
      setError(asApiError(thrown).message);
    }
  }

  return (
    <form class="group" onSubmit={submit}>
      <h2>
        <label for="address">Paste the address of something to follow</label>
      </h2>
      <div class="paste">
        <div class="with-icon">
          <Icon name="link" />
          <input
            ref={box}
            id="address"
            name="address"
            type="text"
            {...VERBATIM}
            placeholder="A blog, a news site, a feed or a repository"
            aria-invalid={Boolean(error)}
            value={text}
            onInput={(event) => {
              setText(event.currentTarget.value);
              setError(undefined);
            }}
          />
        </div>
        <Button kind="primary" submit>
          Continue
        </Button>
      </div>
      {error && (
        <p class="mark bad" role="alert">
          <Icon name="alert" />
          {error}
        </p>
      )}
    </form>
  );
}

export function Cards({ title, plugins }: { title: string; plugins: Manifest[] }) {
  return (
    <section class="group">
      <h2>{title}</h2>
      <div class="gallery">
        {plugins.map((plugin) => (
          <a key={plugin.id} class="card" href={href({ page: "add", plugin: plugin.id })}>
            <PluginIcon path={plugin.icon} />
            <div>
              <strong>{plugin.name}</strong>
              <p class="hint">{plugin.description}</p>
            </div>
          </a>
        ))}
      </div>
    </section>
  );
}
