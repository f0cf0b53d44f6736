import { expect, test } from "vitest";
import { draftOf, NOTHING_SAVED, ownField, type Saved } from "./draft";
import { secretMove, withOwnLinks } from "./hosts";

const link = { label: "Create a token on Codeberg", url: "https://codeberg.org/t", path: "t?s=1" };
const FIELDS = [
  ownField("token", "Token", { input: { type: "secret" }, link }),
  ownField("base_url", "Server", { default: "https://codeberg.org/" }),
];

test("a token's link leads to the server that the form names", () => {
  const linkFor = (base_url: string) =>
    withOwnLinks(FIELDS, NOTHING_SAVED, draftOf({ base_url }))[0]?.link;
  expect(linkFor("")).toEqual(link);
  expect(linkFor("http://nas:3000/git/api/v1")).toEqual({
    label: "Create a token on nas:3000",
    url: "http://nas:3000/git/t?s=1",
  });
  expect(linkFor("www.example.org")?.url).toBe("https://www.example.org/t?s=1");
  expect(linkFor("git.example.org/ada/shop")?.url).toBe("https://git.example.org/t?s=1");
});

test("only a saved secret that would go to another host is asked about", () => {
  const saved: Saved = {
    settings: { base_url: "https://a.test/x" },
    secrets: { token: "keyring" },
  };
  const move = (base_url: string, token = "") =>
    secretMove(FIELDS, saved, {
      ...draftOf({ base_url }),
      token: { place: "keyring", value: token },
    });
  expect(move("b.test")).toEqual({ to: "b.test", origin: "https://b.test", secret: "Token" });
  expect(move("")?.to).toBe("codeberg.org");
  expect(move("http://a.test/x")?.to).toBe("a.test");
  expect(move("A.test/y")).toBeUndefined();
  expect(move("b.test", "new")).toBeUndefined();
});
