import { expect, test } from "vitest";

const SHEETS = import.meta.glob<string>("./**/*.css", {
  query: "?raw",
  import: "default",
  eager: true,
});

test("no two folders style the same class, since all sheets apply to every page", () => {
  const folders = new Map<string, Set<string>>();
  for (const [path, css] of Object.entries(SHEETS)) {
    for (const [name] of css.matchAll(/^\.[\w-]+(?= \{|,$)/gm)) {
      folders.set(name, (folders.get(name) ?? new Set<string>()).add(path.replace(/[^/]*$/, "")));
    }
  }
  expect(folders.size).toBeGreaterThan(50);
  expect([...folders].filter(([, owners]) => owners.size > 1)).toEqual([]);
});
