// The buttons that act on a message at the service that it came from.

import { call } from "../api/bridge";
import type { OpenedMessage } from "../api/types";
import { ShrinkingButton } from "../controls/Button";
import { manifestOf, useApp } from "../shell/state";
import { toast } from "../shell/Toast";

interface Props {
  message: OpenedMessage;
  /** Done has archived its thread. */
  onDone: () => void;
}

export function ServiceActions({ message, onDone }: Props) {
  const { overview, plugins } = useApp();
  const { id, serviceActions } = message;
  const connector = overview.connectors.find(({ name }) => name === message.connector);
  if (!connector) return null;
  const service = manifestOf(plugins, connector.plugin).name;

  async function act(action: "done" | "unsubscribe", text: string) {
    await call("actOnMessage", { id, action });
    toast(text);
    if (action === "done") onDone();
  }

  return (
    <>
      {serviceActions.includes("done") && (
        <ShrinkingButton
          icon="done"
          text="Done"
          hint={`Mark it as done on ${service}, and archive it. This cannot be undone.`}
          onClick={() => act("done", `Marked as done on ${service}, and archived.`)}
        />
      )}
      {serviceActions.includes("unsubscribe") && (
        <ShrinkingButton
          icon="unfollow"
          text="Unsubscribe"
          hint={`Unsubscribe from this thread on ${service}. This cannot be undone here.`}
          onClick={() => act("unsubscribe", `Unsubscribed on ${service}.`)}
        />
      )}
    </>
  );
}
