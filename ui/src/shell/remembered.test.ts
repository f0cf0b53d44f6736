import { expect, test } from "vitest";
import { withDefaults } from "./remembered";

test("what is damaged in the saved view takes its default, and the rest is kept", () => {
  const view = withDefaults({ zoom: "big", unfoldedInSidebar: {}, unreadOnly: true });
  expect(view).toMatchObject({ zoom: 1, unfoldedInSidebar: [], unreadOnly: true });
  expect(withDefaults(null).page).toBe("");
});
