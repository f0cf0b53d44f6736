// Whether this computer gives Perch what it needs, and a report to paste when asking for help.

import { useLayoutEffect, useState } from "preact/hooks";
import { call } from "../api/bridge";
import type { Diagnosis } from "../api/types";
import { Badge, type Look } from "../controls/Badge";
import { Button } from "../controls/Button";
import { Group, Row } from "../controls/Group";
import { useApp } from "../shell/state";
import { attempt, toast } from "../shell/Toast";

const PURPOSES: Record<string, string> = {
  Keyring: "Where your tokens and passwords are kept.",
  "D-Bus": "How Perch talks to the rest of your desktop.",
  Notifications: "How Perch tells you about updates and failures.",
  Tray: "Where Perch’s icon sits.",
  Window: "What draws this window.",
  Network: "How Perch reaches your services.",
  Database: "Where your messages and settings are kept.",
};

const OK: Look = { shape: "done", word: "No problems", tone: "good" };
const UNAVAILABLE: Look = { shape: "alert", word: "Not available", tone: "bad" };

export function Checks() {
  const { notificationProblem, storageProblem, offline } = useApp().overview;
  const [diagnosis, setDiagnosis] = useState<Diagnosis>();
  const check = async (thorough: boolean) => setDiagnosis(await call("diagnose", { thorough }));

  // Checking queries the desktop, so it does not run on every change. It runs on focus, when the
  // user comes back from fixing something.
  useLayoutEffect(() => {
    const quickCheck = () => attempt(check(false));
    quickCheck();
    addEventListener("focus", quickCheck);
    return () => removeEventListener("focus", quickCheck);
  }, [notificationProblem, storageProblem, offline]);

  if (!diagnosis) return null;

  async function copy(report: string) {
    await navigator.clipboard.writeText(report);
    toast("Copied. It holds no secret, setting or name.");
  }

  async function sendTest() {
    await call("sendTestNotification", {});
    toast("Your desktop took it. If you saw nothing, check Do Not Disturb.");
  }

  return (
    <Group title="This computer">
      {diagnosis.checks.map(({ name, problem: found }) => {
        const problem = found ?? (name === "Notifications" ? notificationProblem : null);
        return (
          <Row key={name} title={name} text={problem ?? PURPOSES[name]}>
            <Badge look={problem ? UNAVAILABLE : OK} />
          </Row>
        );
      })}
      <div class="row">
        <Button icon="sync" onClick={() => check(true).then(() => toast("Checked."))}>
          Check again
        </Button>
        <Button onClick={sendTest}>Send a test notification</Button>
        <Button icon="copy" onClick={() => copy(diagnosis.report)}>
          Copy diagnostics
        </Button>
      </div>
    </Group>
  );
}
