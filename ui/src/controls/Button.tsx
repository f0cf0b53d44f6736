// Buttons, and links that leave the window for the browser.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { openLink } from "../api/bridge";
import { attempt } from "../shell/Toast";
import { Icon, type IconName } from "./Icon";

interface Props {
  kind?: "primary" | "quiet" | "danger" | "link";
  icon?: IconName;
  /** Names a button that shows only its icon. */
  label?: string;
  /** Shown on hover. */
  hint?: string;
  /** The key that presses it while its row has the focus. The page handles that. */
  rowKey?: string;
  submit?: boolean;
  /** For one of several, of which one is chosen. */
  pressed?: boolean;
  busy?: boolean;
  disabled?: boolean;
  /** While a promise that it gives is pending, the button is busy. A rejection becomes a toast. */
  onClick?: () => unknown;
  children?: ComponentChildren;
}

export function Button(props: Props) {
  const { kind, icon, label, hint, rowKey, submit, pressed, busy, disabled } = props;
  const { onClick, children } = props;
  const [pending, setPending] = useState(false);
  const working = busy || pending;
  // A truly disabled button would drop the keyboard's focus.
  const inert = working || disabled;

  async function clicked(event: Event) {
    if (inert) return event.preventDefault();
    const outcome = onClick?.();
    if (!(outcome instanceof Promise)) return;
    setPending(true);
    await attempt(outcome);
    setPending(false);
  }

  const look = kind === "link" ? "link" : `button ${kind ?? ""} ${children ? "" : "quiet square"}`;
  return (
    <button
      type={submit ? "submit" : "button"}
      class={look}
      title={[hint ?? label, rowKey && `(${rowKey})`].filter(Boolean).join(" ") || undefined}
      aria-keyshortcuts={rowKey}
      aria-label={label}
      aria-pressed={pressed}
      aria-disabled={inert}
      onClick={clicked}
    >
      {icon && <Icon name={working ? "spinner" : icon} />}
      {children}
    </button>
  );
}

/** Its words give way to its icon alone where `.roomy` is hidden for lack of space. */
export function ShrinkingButton({ text, ...props }: Props & { text: string }) {
  return (
    <Button label={text} {...props}>
      <span class="roomy">{text}</span>
    </Button>
  );
}

export function WebLink({ url, children }: { url: string; children: ComponentChildren }) {
  // With no `href`, no middle click or drag can take the window itself to an outside page.
  return (
    <button type="button" class="link" title={url} onClick={() => attempt(openLink(url))}>
      {children}
    </button>
  );
}
