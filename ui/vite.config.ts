import { defineConfig } from "vitest/config";

export default defineConfig({
  build: {
    // The window is the system's web view, which can be years older than a browser.
    target: ["safari16", "chrome111"],
    modulePreload: false,
  },
  // Otherwise a style sheet is empty to the tests that read it.
  test: { css: true },
});
