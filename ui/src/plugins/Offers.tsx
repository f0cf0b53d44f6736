// The choices that fit a pasted address, best first, each with a line of what it would bring.

import { useLayoutEffect, useState } from "preact/hooks";
import { asApiError } from "../api/bridge";
import type { Discovery, Manifest, Offered, Preview } from "../api/types";
import { count } from "../controls/count";
import { PluginIcon } from "../controls/Icon";
import { replace } from "../shell/location";
import { manifestOf, useApp } from "../shell/state";
import { previewOf } from "./discovery";

interface Props {
  discovery: Discovery;
  from: string;
  /** The plugin whose form is shown. */
  chosen: string;
}

export function Offers({ discovery, from, chosen }: Props) {
  const { plugins } = useApp();
  return (
    <nav class="offers" aria-label="What Perch can do with this address">
      {discovery.offers.map((offer) => {
        const plugin = manifestOf(plugins, offer.proposed.plugin);
        return (
          <button
            key={plugin.id}
            type="button"
            class="card"
            aria-current={plugin.id === chosen}
            onClick={() => replace({ page: "add", plugin: plugin.id, from })}
          >
            <PluginIcon path={plugin.icon} />
            <span class="offer-text">
              <strong>{offer.label}</strong>
              {discovery.obstacle ? (
                <span class="hint clip">{plugin.name}</span>
              ) : (
                <Glimpse offer={offer} plugin={plugin} />
              )}
            </span>
          </button>
        );
      })}
    </nav>
  );
}

function Glimpse({ offer, plugin }: { offer: Offered; plugin: Manifest }) {
  const [text, setText] = useState("Looking…");
  useLayoutEffect(() => {
    const preview = previewOf(offer, plugin);
    if (!preview) return setText(offer.proposed.name);
    preview.then(glimpseOf, (thrown) => asApiError(thrown).message).then(setText);
  }, [offer]);
  return (
    <span class="hint clip" dir="auto" title={text}>
      {text}
    </span>
  );
}

function glimpseOf({ remark, found, items }: Preview): string {
  if (remark) return remark.text;
  return items[0] ? `${count(found, "item")}: ${items[0].title}` : "Nothing is there yet.";
}
