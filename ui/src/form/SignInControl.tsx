// Signs in with OAuth. The tokens stay in the engine: the form holds only the sign-in's id.

import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { call, openLink } from "../api/bridge";
import type { SignInPrompt } from "../api/types";
import { Badge } from "../controls/Badge";
import { Button, WebLink } from "../controls/Button";
import { attempt } from "../shell/Toast";
import type { Entry } from "./draft";
import type { ControlAttributes } from "./FieldRow";

/** The callbacks that the surrounding form provides. */
export interface SignInHandlers {
  /** Resolves to nothing if the user declines. */
  begin: (withCode: boolean) => Promise<SignInPrompt | undefined>;
  fail: (thrown: unknown) => void;
}

interface Props {
  entry: Entry;
  isSaved: boolean;
  attributes: ControlAttributes;
  signInHandlers: SignInHandlers;
  onEdit: (entry: Entry) => void;
  /** The field's error and help. */
  children: ComponentChildren;
}

export function SignInControl({
  entry,
  isSaved,
  attributes,
  signInHandlers,
  onEdit,
  children,
}: Props) {
  const [prompt, setPrompt] = useState<SignInPrompt>();
  const awaited = useRef<string | undefined>(undefined);
  useEffect(() => cancel, []);

  function cancel() {
    if (awaited.current) attempt(call("cancelSignIn", { id: awaited.current }));
    awaited.current = undefined;
    setPrompt(undefined);
  }

  async function begin(withCode: boolean) {
    cancel();
    const begun = await signInHandlers.begin(withCode).catch(signInHandlers.fail);
    if (begun) void finish(begun);
  }

  async function finish(begun: SignInPrompt) {
    const { id } = begun;
    awaited.current = id;
    setPrompt(begun);
    if (!begun.code) attempt(openLink(begun.url));
    const refusal = await call("finishSignIn", { id }).catch((thrown: unknown) => thrown);
    if (awaited.current !== id) return;
    awaited.current = undefined;
    setPrompt(undefined);
    if (refusal) signInHandlers.fail(refusal);
    else onEdit({ place: "signIn", value: id });
  }

  if (prompt) {
    return (
      <div class="sign-in waiting" role="status">
        {prompt.code ? (
          <p>
            Open <WebLink url={prompt.url}>{new URL(prompt.url).host}</WebLink> and enter{" "}
            <strong class="user-code selectable">{prompt.code}</strong>
          </p>
        ) : (
          <p>
            Finish signing in <WebLink url={prompt.url}>in your browser</WebLink>.
          </p>
        )}
        {!prompt.code && prompt.offersCode && (
          <Button onClick={() => begin(true)}>Use a code</Button>
        )}
        <Button onClick={cancel}>Cancel</Button>
      </div>
    );
  }
  const isKept = isSaved && entry.place === "keyring";
  const isSignedIn = entry.place === "signIn" || (isKept && !attributes["aria-invalid"]);
  return (
    <>
      <div class="sign-in">
        {isSignedIn && <Badge look={{ shape: "done", word: "Signed in", tone: "good" }} />}
        <Button icon="lock" onClick={() => begin(false)}>
          {isSaved || isSignedIn ? "Sign in again" : "Sign in"}
        </Button>
      </div>
      {children}
    </>
  );
}
