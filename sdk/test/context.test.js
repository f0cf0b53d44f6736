import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { test } from "node:test";
import { sleep } from "../src/context.js";
import { definePlugin, defineTool } from "../src/index.js";
import { createHarness } from "../src/testing.js";

test("a sleep of any length ends on stop, and leaves no listener behind", async () => {
  const stop = new AbortController();
  await sleep(1, stop.signal);
  assert.equal(getEventListeners(stop.signal, "abort").length, 0);
  const sleeping = sleep(2 ** 40, stop.signal);
  setTimeout(() => stop.abort(), 5);
  await assert.rejects(sleeping, { name: "AbortError" });
  await assert.rejects(sleep(1, stop.signal), { name: "AbortError" });
});

test("a scheduled handler fires until it is unscheduled", async () => {
  const harness = await createHarness(definePlugin({}));
  const handler = () => harness.ctx.emitEvent("tick", {});
  await harness.ctx.schedule({ id: "tick", intervalSeconds: 60, handler });
  await harness.fire("tick");
  await harness.ctx.unschedule("tick");
  await assert.rejects(harness.fire("tick"), /No task tick/);
  assert.deepEqual(harness.events, [{ type: "tick", payload: {} }]);
});

test("a request keeps its form body and headers, and an empty reply is readable", async () => {
  /** @type {unknown[]} */
  const sent = [];
  const { ctx } = await createHarness(definePlugin({}), {
    async fetch(request) {
      sent.push(request.method, request.headers.get("x-key"), await request.text());
      return new Response(null, { status: 204 });
    },
  });
  const init = { method: "PUT", headers: [["X-Key", "k"]], body: new URLSearchParams({ a: "é" }) };
  const reply = await ctx.http.fetch("https://example.org/", init);
  assert.deepEqual([reply.status, ...sent], [204, "PUT", "k", "a=%C3%A9"]);
});

test("the data folder keeps text and bytes, and has no way out", async () => {
  const { ctx, close } = await createHarness(definePlugin({}));
  await ctx.dataDir.writeFile("a/b.txt", new TextEncoder().encode("日本語"));
  assert.equal(await ctx.dataDir.readFile("a/b.txt"), "日本語");
  await assert.rejects(ctx.dataDir.readFile("../b.txt"), /leads out/);
  await close();
});

test("logging spells out errors, and never throws", async () => {
  const { ctx, logs } = await createHarness(definePlugin({}));
  /** @type {Record<string, unknown>} */
  const ring = {};
  ring.self = ring;
  ctx.logger.warn("first", { error: new Error("no"), big: 1n });
  ctx.logger.info("second", ring);
  const data = logs.map((line) => line.data);
  assert.deepEqual(data, [{ error: "Error: no", big: "1" }, "(data that JSON cannot hold)"]);
});

test("settings and arguments get their defaults, and missing settings are refused", async () => {
  const plugin = definePlugin({
    configSchema: { type: "object", properties: { word: { type: "string" } }, required: ["word"] },
    tools: [
      defineTool({
        name: "repeat",
        description: "Repeat the word",
        parameters: { type: "object", properties: { times: { type: "integer", default: 2 } } },
        execute: ({ times }, ctx) => ({ content: String(ctx.config.word).repeat(times) }),
      }),
    ],
  });
  await assert.rejects(createHarness(plugin), /word is missing/);
  const harness = await createHarness(plugin, { config: { word: "ab" } });
  assert.deepEqual(await harness.callTool("repeat"), { content: "abab" });
});

test("an abort that is not the stop is a crash", async () => {
  const plugin = definePlugin({ loop: async () => AbortSignal.abort().throwIfAborted() });
  await assert.rejects((await createHarness(plugin)).runLoop(), /The loop crashed/);
});
