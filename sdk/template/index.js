import { definePlugin, pollLoop } from "@perch/plugin-sdk";

export default definePlugin({
  // Perch makes the settings form from this. A field with `format: "password"` goes to the keyring.
  configSchema: {
    type: "object",
    properties: {
      greeting: { type: "string", title: "Greeting", default: "Hello" },
      interval: { type: "integer", title: "Check every", minimum: 1, default: 60 },
    },
  },

  loop: pollLoop({
    // Ask your service here, with `ctx.http.fetch`, and throw when it fails.
    async fetch(ctx, cursor) {
      const count = Number(cursor ?? 0) + 1;
      const content = `${ctx.config.greeting} number ${count}`;
      // Perch delivers each source once.
      return { messages: [{ source: `hello:${count}`, channel: "hello", content }], cursor: count };
    },
  }),

  tools: [
    {
      name: "count",
      description: "Say how many greetings there have been",
      execute: async (_, ctx) => ({ content: { count: (await ctx.store.get("cursor")) ?? 0 } }),
    },
  ],
});
