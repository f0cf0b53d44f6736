// Installing or updating a plugin: where it is, what it asks for, and the user's consent.

import { useState } from "preact/hooks";
import { asApiError, call, pickPath } from "../api/bridge";
import { useOnce } from "../api/live";
import type { ApiError, Inspected } from "../api/types";
import { Button } from "../controls/Button";
import { count } from "../controls/count";
import { Notice } from "../controls/Notice";
import { PasteBox } from "../form/PasteBox";
import { go, replace } from "../shell/location";
import { Page } from "../shell/Page";
import { toast } from "../shell/Toast";
import { Introduction, Permissions } from "./Permissions";

export function InstallPage({ path }: { path?: string }) {
  const { data, error } = useOnce("inspectPlugin", path ? { path } : undefined);
  return (
    <Page
      title={`${changeOf(data)} a plugin`}
      parent={{ title: "Plugins", route: { page: "plugins" } }}
    >
      {error && <Notice tone="bad" text={error.message} detail={error.detail} />}
      {(!path || error) && <Source />}
      {path && data && <Consent path={path} inspected={data} />}
    </Page>
  );
}

function Source() {
  async function inspect(path: string) {
    await call("inspectPlugin", { path });
    go({ page: "install", path });
  }
  async function pick(title: string, extensions?: string[]) {
    const path = await pickPath(title, extensions);
    if (path) go({ page: "install", path });
  }
  return (
    <>
      <p class="plugin-intro">
        A plugin teaches Perch a new service. You see what it asks for first, and none of it runs
        until you agree.
      </p>
      <div class="sources">
        <Button icon="package" onClick={() => pick("Choose a Plugin’s Archive", ["tgz", "gz"])}>
          Choose an archive (.tgz)…
        </Button>
        <Button icon="folder" onClick={() => pick("Choose a Plugin’s Folder")}>
          Choose a folder…
        </Button>
      </div>
      <PasteBox
        label="Or paste its path"
        icon="folder"
        placeholder="The plugin’s folder or archive"
        action="Continue"
        onSubmit={inspect}
      />
    </>
  );
}

function changeOf(inspected?: Inspected): string {
  if (!inspected?.replaces) return "Install";
  const release = (version: string) => version.split(/[-+]/)[0] ?? "";
  const old = release(inspected.replaces.version);
  const order = release(inspected.package.version).localeCompare(old, "en", { numeric: true });
  return order < 0 ? "Downgrade" : "Update";
}

function Consent({ path, inspected }: { path: string; inspected: Inspected }) {
  const { package: about, replaces } = inspected;
  const [error, setError] = useState<ApiError>();
  const permissions = about.permissions.map(({ name }) => name);
  const added = permissions.filter((name) =>
    replaces?.permissions.every((old) => old.name !== name),
  );

  async function install() {
    try {
      await call("installPlugin", { path, permissions });
    } catch (thrown) {
      return setError(asApiError(thrown));
    }
    replace({ page: replaces ? "package" : "add", plugin: about.id });
    toast(replaces ? `${about.name} is now at ${about.version}.` : `Installed ${about.name}.`);
  }

  return (
    <>
      <Introduction about={about} />
      {replaces && (
        <Notice
          tone={added.length ? "warn" : "idle"}
          text={`This replaces version ${replaces.version}, and asks for ${added.length ? count(added.length, "new permission") : "nothing new"}. Its connectors keep their settings and messages.`}
        />
      )}
      <Permissions about={about} earlier={replaces} />
      {/* Not pinned, so that nobody agrees without having passed what they trust. */}
      <footer class="page-foot">
        {error && <Notice tone="bad" text={error.message} detail={error.detail} />}
        <Button kind="quiet" onClick={() => replace({ page: "plugins" })}>
          Cancel
        </Button>
        <Button kind="primary" icon="check" onClick={install}>
          Allow and {changeOf(inspected).toLowerCase()}
        </Button>
      </footer>
    </>
  );
}
