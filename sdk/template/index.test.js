import assert from "node:assert/strict";
import { test } from "node:test";
import { createHarness } from "@perch/plugin-sdk/testing";
import plugin from "./index.js";

test("each poll brings the next greeting", async () => {
  const harness = await createHarness(plugin, { config: { greeting: "Hi" } });
  await harness.runLoop(2);
  const contents = harness.messages.map((message) => message.content);
  assert.deepEqual(contents, ["Hi number 1", "Hi number 2"]);
  assert.deepEqual(await harness.callTool("count"), { content: { count: 2 } });
});
