// Follows a list of notes. `pollLoop` supplies the cursor, the status, backoff and the alert.

import { definePlugin, pollLoop } from "@perch/plugin-sdk";

/** @typedef {{id: number, text: string}} Note */

export default definePlugin({
  configSchema: {
    type: "object",
    properties: {
      url: {
        type: "string",
        format: "uri",
        title: "Address",
        description: "Answers with a JSON list of notes, each with a rising id and a text.",
      },
      token: { type: "string", format: "password", title: "Token" },
      interval: {
        type: "integer",
        title: "Check every",
        minimum: 1,
        default: 60,
        perch: { unit: "seconds" },
      },
    },
    required: ["url"],
  },

  loop: pollLoop({
    async fetch(ctx, cursor) {
      const after = Number(cursor ?? 0);
      const url = new URL(ctx.config.url);
      url.searchParams.set("after", String(after));
      const { token } = ctx.config;
      const reply = await ctx.http.fetch(url, {
        headers: token ? { authorization: `Bearer ${token}` } : {},
      });
      if (!reply.ok) throw new Error(`${url.host} answered ${reply.status}. Check the settings.`);

      const notes = /** @type {Note[] | null} */ (await reply.json().catch(() => null));
      if (!Array.isArray(notes)) throw new Error(`${url.host} sent no list. Check the address.`);
      return {
        messages: notes.map(({ id, text }) => ({
          source: `notes:note:${id}`,
          channel: "notes",
          content: text,
        })),
        cursor: notes.reduce((last, { id }) => Math.max(last, id), after),
      };
    },
  }),

  tools: [
    {
      name: "position",
      description: "Show the id of the last note that was fetched",
      annotations: { readOnly: true },
      execute: async (_, ctx) => ({ content: { after: (await ctx.store.get("cursor")) ?? 0 } }),
    },
  ],
});
