export { definePlugin, defineTool } from "./plugin.js";
export { pollLoop } from "./poll-loop.js";
