import { expect, test } from "vitest";
import { ownField } from "./draft";
import { withSignInFirst } from "./signIn";

test("with a client id that is built in, the form shows only the sign-in", () => {
  const within = { advanced: true, section: "Sign in" };
  const fields = [
    ownField("token", "Token"),
    ownField("client_id", "Client ID", within),
    ownField("sign_in", "Account", { ...within, input: { type: "signIn", replaces: "token" } }),
  ];
  const shown = (offered: Record<string, string>) =>
    withSignInFirst(fields, offered).flatMap(({ key, advanced }) => (advanced ? [] : [key]));
  expect(shown({})).toEqual(["client_id", "sign_in"]);
  expect(shown({ client_id: "ours" })).toEqual(["sign_in"]);
});
