import { expect, test } from "vitest";
import { splitQuoted } from "./quotes";

test("history at the end is folded with the line that introduces it", () => {
  expect(splitQuoted("Yes.\n\nOn Monday, Ada wrote:\n> Lunch?\n>\n> > Hello\n")).toEqual({
    own: "Yes.",
    quoted: "On Monday, Ada wrote:\n> Lunch?\n>\n> > Hello",
  });
  expect(splitQuoted("Yes.\n-----Original Message-----\nFrom: Ada\n\nLunch?").own).toBe("Yes.");
  expect(splitQuoted("Yes.\n\nAda wrote:\n> Lunch?\n\n-- \nKim").own).toBe("Yes.");
});

test("answers between quotes, a bare quote and a plain divider stay as they are", () => {
  for (const text of [
    "> Lunch?\nYes.\n> When?\nNoon.",
    "> All",
    "> Lunch?\nYes.\n\n-- \nKim",
    `a\n${"_".repeat(30)}\nb`,
    "a:\n",
  ]) {
    expect(splitQuoted(text)).toEqual({ own: text, quoted: "" });
  }
});
