// JSON-RPC in frames of `Content-Length`, counted in bytes so that any text is safe.

/**
 * The other side, whose results are whatever JSON the protocol says.
 * @typedef {object} Channel
 * @property {(method: string, params?: object) => Promise<any>} request
 * @property {(method: string, params?: object) => void} notify
 */
/** @typedef {Record<string, (params: any) => unknown>} Handlers */

/** @param {unknown} error */
export function reasonOf(error) {
  if (!(error instanceof Error)) return String(error);
  // "fetch failed" alone says nothing.
  const cause = error.cause instanceof Error ? error.cause.message : "";
  return cause ? `${error.message}: ${cause}` : error.message;
}

/**
 * @param {NodeJS.ReadableStream} input
 * @param {(frame: string) => void} write
 * @param {(channel: Channel) => Handlers} handlersFor
 * @returns {Channel}
 */
export function connect(input, write, handlersFor) {
  /** @type {Map<number, {resolve(result: unknown): void, reject(error: Error): void}>} */
  const pending = new Map();
  let lastId = 0;

  /** @param {object} message */
  function send(message) {
    const json = JSON.stringify({ jsonrpc: "2.0", ...message });
    write(`Content-Length: ${Buffer.byteLength(json)}\r\n\r\n${json}`);
  }

  /** @type {Channel} */
  const channel = {
    notify: (method, params = {}) => send({ method, params }),
    request: (method, params = {}) =>
      new Promise((resolve, reject) => {
        const id = ++lastId;
        pending.set(id, { resolve, reject });
        send({ id, method, params });
      }),
  };
  const handlers = new Map(Object.entries(handlersFor(channel)));

  readFrames(input, async (json) => {
    const { id, method, params, result, error } = JSON.parse(json);
    if (method === undefined) {
      const caller = pending.get(id);
      pending.delete(id);
      return error ? caller?.reject(new Error(error.message)) : caller?.resolve(result);
    }
    const handler = handlers.get(method);
    if (!handler) return send({ id, error: { code: -32601, message: `No method ${method}.` } });
    try {
      send({ id, result: (await handler(params ?? {})) ?? { ok: true } });
    } catch (thrown) {
      const stack = thrown instanceof Error ? thrown.stack : undefined;
      send({ id, error: { code: -32000, message: reasonOf(thrown), data: { stack } } });
    }
  });
  return channel;
}

/**
 * @param {NodeJS.ReadableStream} input
 * @param {(json: string) => void} take
 */
function readFrames(input, take) {
  /** @type {Buffer[]} */
  let chunks = [];
  let held = 0;
  // A large frame is joined once, and not again with every chunk.
  let needed = 0;
  input.on("data", (/** @type {Buffer} */ chunk) => {
    chunks.push(chunk);
    held += chunk.length;
    while (held > 0 && held >= needed) {
      const bytes = chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks);
      chunks = [bytes];
      const blank = bytes.indexOf("\r\n\r\n");
      if (blank < 0) return;
      const length = /content-length: *(\d+)/i.exec(bytes.toString("latin1", 0, blank))?.[1];
      const end = blank + 4 + Number(length ?? 0);
      needed = end;
      if (held < end) return;
      chunks = held > end ? [bytes.subarray(end)] : [];
      held -= end;
      needed = 0;
      if (length) take(bytes.toString("utf8", blank + 4, end));
    }
  });
}
