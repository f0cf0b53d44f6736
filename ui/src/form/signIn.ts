// The sign-in fields are under Advanced, unless this account uses a sign-in.

import type { Field } from "../api/types";
import type { Saved } from "./draft";

/** Every plugin that can sign in has this setting. */
const CLIENT_ID = "client_id";

/** The sign-in and the fields under its heading. */
function signInFields(fields: Field[]): Field[] {
  const signIn = fields.find(({ input }) => input.type === "signIn");
  return fields.filter((one) => one === signIn || (one.section && one.section === signIn?.section));
}

/** A preset or a proposal asks for a sign-in by filling in one of its fields. */
export function asksForSignIn(fields: Field[], settings: Saved["settings"]): boolean {
  return signInFields(fields).some(({ key }) => key in settings);
}

export function isSignedIn(fields: Field[], saved: Saved): boolean {
  return fields.some(({ key, input }) => input.type === "signIn" && key in saved.secrets);
}

/**
 * Moves the sign-in out of Advanced, and the secret that it replaces into Advanced. If the `offered`
 * settings have a client id, the fields for registering an app stay there too.
 */
export function withSignInFirst(fields: Field[], offered: Saved["settings"]): Field[] {
  const hasApp = Boolean(offered[CLIENT_ID]);
  const own = signInFields(fields).filter(({ input }) => !hasApp || input.type === "signIn");
  const replaced = own.map(({ input }) => input.type === "signIn" && input.replaces);
  const rest = fields
    .filter((one) => !own.includes(one))
    .map((one) => (replaced.includes(one.key) ? { ...one, advanced: true } : one));
  return [
    ...rest,
    ...own.map((one) => ({
      ...one,
      advanced: false,
      required: one.required || one.key === CLIENT_ID,
    })),
  ];
}
