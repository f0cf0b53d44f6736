import { expect, test } from "vitest";
import { coalesce } from "./coalesce";

test("a burst of changes during a read causes one more read, which sees the last change", async () => {
  let value = 0;
  const seen: number[] = [];
  const reread = coalesce(async () => {
    seen.push(value);
  });
  const done = reread();
  for (value = 1; value < 50; value++) reread();
  await done;
  expect(seen).toEqual([0, 50]);
});

test("a failed read does not stop later ones", async () => {
  let reads = 0;
  const reread = coalesce(async () => {
    if (++reads === 1) throw new Error("busy");
  });
  await expect(reread()).rejects.toThrow("busy");
  await reread();
  expect(reads).toBe(2);
});
