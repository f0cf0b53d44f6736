export { createHarness } from "./harness.js";
