// What the engine found for the last pasted address, and a preview of each choice. Both are asked for
// once, so that moving between the choices costs its server nothing.

import { call } from "../api/bridge";
import type { Discovery, Manifest, Offered, Preview } from "../api/types";
import { draftOf, firstMissing, initialSettings } from "../form/draft";

let latest: { text: string; found: Promise<Discovery> } | undefined;
const previews = new WeakMap<Offered, Promise<Preview>>();

/** Asks anew. */
export function discover(text: string, askDirectory = false): Promise<Discovery> {
  latest = { text, found: call("discover", { text, askDirectory }) };
  return latest.found;
}

export function discovered(text: string): Promise<Discovery> {
  return latest?.text === text ? latest.found : discover(text);
}

/** Absent while the user has something to fill in or to confirm first. */
export function previewOf(offer: Offered, plugin: Manifest): Promise<Preview> | undefined {
  const settings = { ...initialSettings(plugin.fields), ...offer.proposed.settings };
  if (offer.note || firstMissing(plugin.fields, draftOf(settings))) return undefined;
  const preview =
    previews.get(offer) ?? call("testConnector", { plugin: plugin.id, settings, secrets: {} });
  previews.set(offer, preview);
  return preview;
}
