// The form for a new connector, filled in from a pasted address when there is one.

import { useLayoutEffect, useState } from "preact/hooks";
import { useOnce } from "../api/live";
import type { Discovery, Field, Manifest, Offered, Preview, Proposed } from "../api/types";
import { Button, WebLink } from "../controls/Button";
import { PluginIcon } from "../controls/Icon";
import { Notice } from "../controls/Notice";
import { discardUnsavedEdits } from "../form/unsaved";
import { TrustButton } from "../general/certificates";
import { replace } from "../shell/location";
import { Page } from "../shell/Page";
import { manifestOf, useApp } from "../shell/state";
import { attempt, toast } from "../shell/Toast";
import { ConnectorForm } from "./ConnectorForm";
import { discover, discovered, previewOf } from "./discovery";
import { Offers } from "./Offers";

export function AddPage({ plugin: id, from }: { plugin: string; from?: string }) {
  const { plugins } = useApp();
  const plugin = manifestOf(plugins, id);
  return (
    <Page title={plugin.name} parent={{ title: "Add a connector", route: { page: "gallery" } }}>
      {!from && (
        <div class="plugin-intro">
          <PluginIcon path={plugin.icon} />
          <p>{plugin.description}</p>
        </div>
      )}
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

function Prefilled({ plugin, from }: { plugin: Manifest; from: string }) {
  // Null if the text is no address.
  const [discovery, setDiscovery] = useState<Discovery | null>();
  // Each answer starts the form afresh.
  const [round, setRound] = useState(0);
  useLayoutEffect(() => void discovered(from).then(setDiscovery, () => setDiscovery(null)), [from]);
  if (discovery === undefined) return <p class="hint">Looking at this address…</p>;
  const offer = discovery?.offers.find(({ proposed }) => proposed.plugin === plugin.id);
  if (!discovery || !offer) return <NewForm plugin={plugin} />;
  const { obstacle, canAskDirectory } = discovery;

  async function askAgain(askDirectory: boolean) {
    const found = await discover(from, askDirectory);
    const best = found.offers[0]?.proposed.plugin ?? plugin.id;
    if (best !== plugin.id) return replace({ page: "add", plugin: best, from });
    setDiscovery(found);
    setRound(round + 1);
  }

  return (
    <>
      {obstacle && (
        <Notice tone="warn" text={obstacle.message} detail={obstacle.detail}>
          {obstacle.certificate ? (
            <TrustButton
              certificate={obstacle.certificate}
              onTrusted={() => attempt(askAgain(false))}
            />
          ) : (
            <Button onClick={() => askAgain(false)}>Try again</Button>
          )}
        </Notice>
      )}
      {discovery.offers.length > 1 && (
        <Offers discovery={discovery} from={from} chosen={plugin.id} />
      )}
      {offer.note && (
        <Notice tone="idle" text={offer.note}>
          {offer.link && <WebLink url={offer.link.url}>{offer.link.label}</WebLink>}
        </Notice>
      )}
      {canAskDirectory && (
        <Notice
          tone="idle"
          text="Thunderbird keeps a public list of mail providers. Asking it tells autoconfig.thunderbird.net the part of your address after the @."
        >
          <Button onClick={() => askAgain(true)}>Ask the list</Button>
        </Notice>
      )}
      <NewForm
        key={round}
        plugin={narrowedTo(offer, plugin)}
        proposed={offer.proposed}
        previewed={obstacle ? undefined : previewOf(offer, plugin)}
      />
    </>
  );
}

/** The service is known, so the form drops its presets, and its advice on other services' secrets. */
function narrowedTo({ note }: Offered, plugin: Manifest): Manifest {
  const isExplained = (field: Field) => note && field.input.type === "secret" && !field.advanced;
  const fields = plugin.fields.map((field) =>
    isExplained(field) ? { ...field, help: null, link: null } : field,
  );
  return { ...plugin, fields, presets: [] };
}

interface FormProps {
  plugin: Manifest;
  proposed?: Proposed;
  previewed?: Promise<Preview>;
}

function NewForm(props: FormProps) {
  function added(name: string) {
    discardUnsavedEdits();
    replace({ page: "connector", name });
    toast(`Added ${name}. You can close this window: Perch keeps watching from the tray.`);
  }
  return <ConnectorForm {...props} onSaved={added} />;
}
