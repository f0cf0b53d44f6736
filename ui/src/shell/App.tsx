// The window: the sidebar, and the page that the address names.

import "./shell.css";
import { useErrorBoundary, useLayoutEffect } from "preact/hooks";
import { useLive } from "../api/live";
import { Button } from "../controls/Button";
import { Empty } from "../controls/Empty";
import { GeneralPage } from "../general/GeneralPage";
import { GroupPage } from "../groups/GroupPage";
import { InboxPage } from "../inbox/InboxPage";
import { InstallPage } from "../packages/InstallPage";
import { PackagePage } from "../packages/PackagePage";
import { AddPage } from "../plugins/AddPage";
import { ConnectorPage } from "../plugins/ConnectorPage";
import { GalleryPage, WelcomePage } from "../plugins/Gallery";
import { PluginsPage } from "../plugins/PluginsPage";
import { NewRulePage, RulePage } from "../rules/RulePage";
import { RulesPage } from "../rules/RulesPage";
import { TodayPage } from "../today/TodayPage";
import { ImportPage } from "../transfer/ImportPage";
import { NewWatchPage } from "../watches/NewWatchPage";
import { WatchesPage } from "../watches/WatchesPage";
import { WatchPage } from "../watches/WatchPage";
import { useLocation } from "./location";
import { remember } from "./remembered";
import type { Route } from "./route";
import { Shortcuts } from "./Shortcuts";
import { Sidebar } from "./Sidebar";
import { AppContext, useApp } from "./state";
import { Toast } from "./Toast";
import { useZoomKeys } from "./zoom";

export function App() {
  const { route, visits } = useLocation();
  const overview = useLive("overview", {});
  const plugins = useLive("plugins", {});
  const [crash] = useErrorBoundary();
  useZoomKeys();
  useLayoutEffect(() => {
    if (route.page === "today") remember({ page: "" });
  }, [route.page]);

  // Show the error, since the last good state would wrongly suggest that all is well.
  const problem = crash ? String(crash) : (overview.error ?? plugins.error)?.message;
  if (problem) {
    return (
      <Empty icon="alert" title="Perch cannot show this" text={problem}>
        <Button onClick={() => location.reload()}>Try again</Button>
      </Empty>
    );
  }
  if (!overview.data || !plugins.data) return null;
  return (
    <AppContext value={{ overview: overview.data, plugins: plugins.data, visits }}>
      <Sidebar route={route} />
      <Routed route={route} />
      <Shortcuts />
      <Toast />
    </AppContext>
  );
}

function Routed({ route }: { route: Route }) {
  const { overview } = useApp();
  switch (route.page) {
    case "home":
    case "today":
      return overview.connectors.length || overview.watches.length ? (
        <TodayPage />
      ) : (
        <WelcomePage />
      );
    case "inbox":
      return <InboxPage key={route.section ?? "inbox"} view={route} message={route.message} />;
    case "rules":
      return <RulesPage />;
    case "newRule":
      return <NewRulePage key={route.message} message={route.message} />;
    case "rule":
      return <RulePage key={route.id} id={route.id} />;
    case "install":
      return <InstallPage path={route.path} />;
    case "package":
      return <PackagePage key={route.plugin} id={route.plugin} />;
    case "watches":
      return <WatchesPage />;
    case "newWatch":
      return <NewWatchPage runs={route.runs} />;
    case "watch":
      return <WatchPage key={route.id} id={route.id} />;
    case "plugins":
      return <PluginsPage />;
    case "connector":
      return <ConnectorPage key={route.name} name={route.name} />;
    case "group":
      return <GroupPage key={route.path} path={route.path} />;
    case "gallery":
      return <GalleryPage />;
    case "add":
      return <AddPage key={route.plugin} plugin={route.plugin} from={route.from} />;
    case "import":
      return <ImportPage />;
    case "general":
      return <GeneralPage />;
  }
}
