import { expect, test } from "vitest";
import { href, parse, type Route } from "./route";

test.each(["work", "a/b?c#d", "100% & more+", "日本語 ニュース", ".."])(
  "a connector named %s survives its addresses",
  (name) => {
    const routes: Route[] = [
      { page: "connector", name },
      { page: "group", path: name },
      { page: "inbox", group: name },
      { page: "inbox", connector: name, message: 7 },
      { page: "inbox", section: "archive", connector: name, channel: name, classification: "work" },
      { page: "add", plugin: "feed", from: `https://example.org/?q=${name}` },
    ];
    for (const route of routes) expect(parse(href(route))).toEqual(route);
  },
);

test("a notification's page is understood without the hash sign", () => {
  expect(parse("/settings/plugins/my%20work")).toEqual({ page: "connector", name: "my work" });
  expect(parse("/watches/12")).toEqual({ page: "watch", id: 12 });
  expect(parse("/rules/3")).toEqual({ page: "rule", id: 3 });
});

test("a damaged address still leads somewhere", () => {
  expect(parse("#/nowhere")).toEqual({ page: "home" });
  expect(parse("#/inbox?message=x")).toEqual({ page: "inbox" });
  expect(parse("#/settings/plugins/100%")).toEqual({ page: "connector", name: "100%" });
});
