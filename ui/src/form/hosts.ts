// What follows from the server that a form names: where its links lead, and who gets its secrets.

import type { Field } from "../api/types";
import { asText, type Draft, type Saved, savedEntry } from "./draft";

/** The settings that say where requests go. */
const SERVER_KEYS = ["url", "base_url", "api_url", "host"];

function parse(typed: string): URL | undefined {
  const text = typed.trim().replace(/^(webcals?|feed|imaps?):\/\//i, "");
  try {
    return new URL(text.includes("://") ? text : `https://${text}`);
  } catch {
    return undefined;
  }
}

function textOf(field: Field, saved: Saved, draft: Draft): string {
  const { place, value } = draft[field.key] ?? savedEntry(field, saved);
  return place === "env" ? "" : asText(field, value || field.default);
}

/** With each link to a public server's page leading to the same page on the user's own. */
export function withOwnLinks(fields: Field[], saved: Saved, draft: Draft): Field[] {
  const server = fields.find(({ key }) => key === "base_url");
  const url = server && parse(textOf(server, saved, draft));
  if (!url) return fields;
  const host = url.host.replace(/^api\.|^www\.(?=(github|gitlab|gitea)\.com$|codeberg\.org$)/, "");
  const subPath = /^(.*?)\/api\/v\d/.exec(url.pathname)?.[1] ?? "";
  return fields.map((field) => {
    const { link } = field;
    if (!link?.path || parse(link.url)?.host === host) return field;
    const label = `${link.label.replace(/ on .*$/, "")} on ${host}`;
    return { ...field, link: { label, url: `${url.protocol}//${host}${subPath}/${link.path}` } };
  });
}

export interface Move {
  /** The new host. */
  to: string;
  /** With its scheme. */
  origin: string;
  /** The label of a saved secret that would go there. */
  secret: string;
}

/** Set if the draft would send a saved secret to a host that it was not entered for. */
export function secretMove(fields: Field[], saved: Saved, draft: Draft): Move | undefined {
  const isKept = ({ key, input }: Field) =>
    input.type === "secret" && saved.secrets[key] && !draft[key]?.value;
  const secret = fields.find(isKept)?.label;
  for (const field of fields.filter(({ key }) => secret && SERVER_KEYS.includes(key))) {
    const to = parse(textOf(field, saved, draft));
    const from = parse(textOf(field, saved, {}));
    const isDowngrade = from?.protocol === "https:" && to?.protocol === "http:";
    if (secret && to && (to.host !== from?.host || isDowngrade))
      return { to: to.host, origin: to.origin, secret };
  }
  return undefined;
}
