// The import and export rows in Settings › General.

import { call, saveFile } from "../api/bridge";
import { Button } from "../controls/Button";
import { count } from "../controls/count";
import { Group, Row } from "../controls/Group";
import { toast } from "../shell/Toast";
import { beginImport } from "./ImportPage";

export function Transfer() {
  async function save(opml: boolean) {
    const { text, leftOut } = await call("export", { opml });
    const path = await saveFile(opml ? "perch-feeds.opml" : "perch-settings.json", text);
    const omitted = leftOut.length ? ` Left out ${count(leftOut.length, "private feed")}.` : "";
    toast(`Saved to ${path}.${omitted}`);
  }
  return (
    <Group title="Import and export">
      <Row title="Import" text="Feeds from another reader (OPML), or settings from another Perch.">
        <Button onClick={beginImport}>Import…</Button>
      </Row>
      <Row title="Export" text="Secrets and webhook addresses are left out.">
        <Button onClick={() => save(false)}>All settings</Button>
        <Button onClick={() => save(true)}>Feeds as OPML</Button>
      </Row>
    </Group>
  );
}
