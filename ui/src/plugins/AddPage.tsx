// The form for a new connector, filled in from a pasted address when there is one.

import { useOnce } from "../api/live";
import type { Manifest, Proposed } from "../api/types";
import { PluginIcon } from "../controls/Icon";
import { Notice } from "../controls/Notice";
import { discardUnsavedEdits } from "../form/unsaved";
import { replace } from "../shell/location";
import { Page } from "../shell/Page";
import { href } from "../shell/route";
import { manifestOf, useApp } from "../shell/state";
import { toast } from "../shell/Toast";
import { ConnectorForm } from "./ConnectorForm";

export function AddPage({ plugin: id, from }: { plugin: string; from?: string }) {
  const { plugins } = useApp();
  const plugin = manifestOf(plugins, id);
  return (
    <Page title={plugin.name} parent={{ title: "Add a connector", route: { page: "gallery" } }}>
      <div class="plugin-intro">
        <PluginIcon path={plugin.icon} />
        <p>{plugin.description}</p>
      </div>
      <h2 class="spoken">Settings</h2>
      <KeyringNotice plugin={plugin} />
      {/* A plugin that was installed a moment ago is listed only with the next read. */}
      {plugins.includes(plugin) &&
        (from ? <Prefilled plugin={plugin} from={from} /> : <NewForm key={id} plugin={plugin} />)}
    </Page>
  );
}

/** Shown up front, so that the user does not create a token that cannot be saved. */
function KeyringNotice({ plugin }: { plugin: Manifest }) {
  const problem = useOnce("about", {}).data?.keyringProblem;
  const needsOne = plugin.fields.some((field) => field.input.type === "secret" && !field.advanced);
  return problem && needsOne ? <Notice tone="warn" text={problem} /> : null;
}

/** An ordinary address could be meant in several ways, so the other plugins for one are offered. */
function Prefilled({ plugin, from }: { plugin: Manifest; from: string }) {
  const { data, error } = useOnce("propose", { text: from });
  const takesAddress = (one: Manifest) => one.fields.some(({ key }) => key === "url");
  const others = useApp().plugins.filter((one) => one.id !== plugin.id && takesAddress(one));
  if (!data) return error ? <NewForm plugin={plugin} /> : null;
  const proposed = data.plugin === plugin.id ? data : { ...data, settings: { url: from } };
  return (
    <>
      {takesAddress(plugin) && (
        <p class="hint alternatives">
          Or use this address with
          {others.map(({ id, name }) => (
            <a key={id} class="link" href={href({ page: "add", plugin: id, from })}>
              {name}
            </a>
          ))}
        </p>
      )}
      <NewForm plugin={plugin} proposed={proposed} />
    </>
  );
}

function NewForm({ plugin, proposed }: { plugin: Manifest; proposed?: Proposed }) {
  function added(name: string) {
    discardUnsavedEdits();
    replace({ page: "connector", name });
    toast(`Added ${name}. You can close this window: Perch keeps watching from the tray.`);
  }
  return <ConnectorForm plugin={plugin} proposed={proposed} onSaved={added} />;
}
