import { expect, test } from "vitest";
import { inWords, toSeconds } from "./seconds";

test("a length is said in its largest whole unit, and read back", () => {
  const said = [1, 90, 900, 3600, 172_800].map(inWords);
  expect(said).toEqual(["1 second", "90 seconds", "15 minutes", "1 hour", "2 days"]);
  expect(said.map(toSeconds)).toEqual([1, 90, 900, 3600, 172_800]);
});

test("a length is read as people type it, and nothing else is guessed at", () => {
  expect(["600", "5m", " 1,5 Hours", "1 h 30 min"].map(toSeconds)).toEqual([600, 300, 5400, 5400]);
  for (const text of ["", "soon", "2 months", "1 h 30", "1,000", "-5"]) {
    expect(toSeconds(text)).toBeUndefined();
  }
});
