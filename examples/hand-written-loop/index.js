// Follows a list of notes, with every step of the loop written out. Compare ../poll-loop.

import { definePlugin } from "@perch/plugin-sdk";

/** @import { Context } from "@perch/plugin-sdk" */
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

  async loop(ctx) {
    let after = Number((await ctx.store.get("cursor")) ?? 0);
    let failures = 0;

    while (!ctx.signal.aborted) {
      try {
        await ctx.updateStatus({ state: "syncing", message: "Starting sync..." });
        const notes = await notesAfter(ctx, after);
        for (const { id, text } of notes) {
          await ctx.emitMessage({ source: `notes:note:${id}`, channel: "notes", content: text });
          await ctx.emitEvent("notes.added", { id });
        }
        // Only now: after a kill the notes are fetched again, and Perch drops the repeats.
        after = notes.reduce((last, { id }) => Math.max(last, id), after);
        await ctx.store.set("cursor", after);
        failures = 0;
        await ctx.updateStatus({ state: "connected", message: `Synced ${notes.length} notes` });
      } catch (error) {
        if (ctx.signal.aborted) return;
        failures += 1;
        const reason = error instanceof Error ? error.message : String(error);
        await ctx.updateStatus({
          state: "error",
          message: `Sync failed (attempt ${failures}): ${reason}`,
        });
        if (failures === 3) {
          await ctx.notify({
            title: "Sync Error",
            body: `Failed to sync after 3 attempts: ${reason}`,
            action: { type: "open_settings", target: "plugins" },
          });
        }
      }
      const seconds = failures > 0 ? Math.min(5 * 2 ** failures, 300) : ctx.config.interval;
      await ctx.sleep(seconds * 1000);
    }
  },
});

/**
 * @param {Context<{url: string, token: string | undefined}>} ctx
 * @param {number} after
 * @returns {Promise<Note[]>}
 */
async function notesAfter({ config: { url, token }, http }, after) {
  const page = new URL(url);
  page.searchParams.set("after", String(after));
  const reply = await http.fetch(page, {
    headers: token ? { authorization: `Bearer ${token}` } : {},
  });
  if (!reply.ok) throw new Error(`${page.host} answered ${reply.status}. Check the settings.`);
  const notes = await reply.json().catch(() => null);
  if (!Array.isArray(notes)) throw new Error(`${page.host} sent no list. Check the address.`);
  return notes;
}
