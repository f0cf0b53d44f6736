// Something that the user should know, with the raw error and the fix each one click away.

import type { ComponentChildren } from "preact";
import { Icon } from "./Icon";

interface Props {
  tone: "bad" | "warn" | "idle";
  text: string;
  detail?: string | null;
  /** Buttons. */
  children?: ComponentChildren;
}

export function Notice({ tone, text, detail, children }: Props) {
  return (
    <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <Icon name={tone === "idle" ? "info" : "alert"} />
      <div class="notice-text">
        <p class="selectable">{text}</p>
        <RawError detail={detail} />
      </div>
      {children}
    </div>
  );
}

export function RawError({ detail }: { detail?: string | null }) {
  if (!detail) return null;
  return (
    <details class="raw-error">
      <Summary>Technical details</Summary>
      <pre class="code">{detail}</pre>
    </details>
  );
}

export function Summary({ children }: { children: ComponentChildren }) {
  return (
    <summary>
      <Icon name="forward" />
      {children}
    </summary>
  );
}
