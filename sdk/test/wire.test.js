import assert from "node:assert/strict";
import { PassThrough } from "node:stream";
import { test } from "node:test";
import { connect } from "../src/wire.js";

/**
 * A caller whose other side has these handlers, with frames cut every `size` bytes.
 * @param {number} size
 * @param {import("../src/wire.js").Handlers} handlers
 */
function caller(size, handlers) {
  const [there, back] = [new PassThrough(), new PassThrough()];
  /** @type {(pipe: PassThrough) => (frame: string) => void} */
  const into = (pipe) => (frame) => {
    const bytes = Buffer.from(frame);
    for (let at = 0; at < bytes.length; at += size) pipe.write(bytes.subarray(at, at + size));
  };
  connect(there, into(back), () => handlers);
  return connect(back, into(there), () => ({}));
}

test("any text survives, wherever a frame is cut", async () => {
  const texts = ["日本語 🦜", "\r\n\r\nContent-Length: 1\r\n\r\n", "\0\u2028", "\ud83d"];
  for (const size of [1, 7, 4096]) {
    const channel = caller(size, { echo: ({ text }) => text });
    const echoes = await Promise.all(texts.map((text) => channel.request("echo", { text })));
    assert.deepEqual(echoes, texts);
  }
});

test("a throw, an unknown method and a result that is not JSON come back as errors", async () => {
  const channel = caller(4096, {
    fail: () => Promise.reject(new Error("fetch failed", { cause: new Error("refused") })),
    big: () => 1n,
  });
  await assert.rejects(channel.request("fail"), /fetch failed: refused/);
  await assert.rejects(channel.request("toString"), /No method toString/);
  await assert.rejects(channel.request("big"), /BigInt/);
});
