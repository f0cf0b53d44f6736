import "./theme.css";
import { render } from "preact";
import { connect } from "./api/bridge";
import { App } from "./shell/App";
import { visit } from "./shell/location";

// A browser's menu (Back, Reload) makes no sense here, but Copy and Paste do.
addEventListener("contextmenu", (event) => {
  const editable = event.target instanceof Element && event.target.matches("input, textarea");
  if (!editable && !getSelection()?.toString()) event.preventDefault();
});

// Listening comes before the first read, so that no change falls between the two.
await connect(visit);
render(<App />, document.body);
