// A dialog that asks for one thing. It stays open, with the reason, if the answer is refused.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { asApiError } from "../api/bridge";
import { Button } from "./Button";
import { Dialog } from "./Dialog";

interface Props {
  title: string;
  /** The words on the button that confirms. */
  verb: string;
  disabled?: boolean;
  onSubmit: () => unknown;
  onClose: () => void;
  children: ComponentChildren;
}

export function Prompt({ title, verb, disabled, onSubmit, onClose, children }: Props) {
  const [error, setError] = useState<string>();
  const [busy, setBusy] = useState(false);

  async function submit(event: Event) {
    event.preventDefault();
    // It may stand inside another form, which must not be submitted.
    event.stopPropagation();
    if (disabled || busy) return;
    setBusy(true);
    try {
      await onSubmit();
      onClose();
    } catch (thrown) {
      setError(asApiError(thrown).message);
      setBusy(false);
    }
  }

  return (
    <Dialog label={title} onClose={onClose}>
      <form class="prompt" noValidate onSubmit={submit} onInput={() => setError(undefined)}>
        <h2>{title}</h2>
        {children}
        {error && (
          <p class="hint bad" role="alert">
            {error}
          </p>
        )}
        <footer>
          <Button onClick={onClose}>Cancel</Button>
          <Button kind="primary" submit disabled={disabled} busy={busy}>
            {verb}
          </Button>
        </footer>
      </form>
    </Dialog>
  );
}
