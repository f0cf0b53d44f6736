import "./theme.css";
import { render } from "preact";
import { firstPage, listenForSignals } from "./api/bridge";
import { clearPrefetched, prefetch } from "./api/live";
import { restorePlace } from "./inbox/returning";
import { viewExists } from "./inbox/view";
import { App } from "./shell/App";
import { replace, visit } from "./shell/location";
import { loadRemembered, remembered } from "./shell/remembered";
import { parse } from "./shell/route";

// A browser's menu (Back, Reload) makes no sense here, but Copy and Paste do.
addEventListener("contextmenu", (event) => {
  const editable = event.target instanceof Element && event.target.matches("input, textarea");
  if (!editable && !getSelection()?.toString()) event.preventDefault();
});

if (location.hash === "#waiting") history.replaceState(null, "", `#${await firstPage()}`);

// One round trip before the first draw. Each page then reads again, so no change is missed.
const route = parse(location.hash);
const [overview] = await Promise.all([
  prefetch("overview", {}),
  loadRemembered(),
  prefetch("plugins", {}),
  (route.page === "home" || route.page === "today") && prefetch("today", {}),
  route.page === "connector" && prefetch("connector", { name: route.name }),
]);
const last = parse(remembered().page);
if (route.page === "home" && last.page === "inbox" && overview && viewExists(last, overview)) {
  restorePlace(last);
  replace(last);
}
render(<App />, document.body);
clearPrefetched();
listenForSignals(visit);
