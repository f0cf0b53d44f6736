import { defineConfig } from "vite";

export default defineConfig({
  build: {
    // The window is the system's web view, which can be years older than a browser.
    target: ["safari16", "chrome111"],
    modulePreload: false,
  },
});
