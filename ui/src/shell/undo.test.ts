import { expect, test } from "vitest";
import { undoHistory } from "./undo";

function recorder() {
  const history = undoHistory();
  const undone: string[] = [];
  const did = (text: string, expires?: number) =>
    history.record({ text, expires, undo: async () => undone.push(text) });
  return { history, undone, did };
}

test("steps are undone one at a time, latest first", async () => {
  const { history, undone, did } = recorder();
  did("A.");
  did("B.");
  const said = await Promise.all([history.undo(), history.undo(), history.undo()]);
  expect(said).toEqual(["Undone: B.", "Undone: A.", "There is nothing to undo."]);
  expect(undone).toEqual(["B.", "A."]);
});

test("an undo waits for the change that is under way, and undoes that one", async () => {
  const { history, undone, did } = recorder();
  did("Old.");
  history.inOrder(() => new Promise((done) => setTimeout(done, 5)).then(() => did("Slow.")));
  await history.undo();
  expect(undone).toEqual(["Slow."]);
});

test("a step that has expired says so, and the one before it is not undone in its place", async () => {
  const { history, undone, did } = recorder();
  did("Archived.");
  did("Removed.", Date.now() - 1);
  expect(await history.undo()).toBe("Too late to undo: Removed.");
  expect(undone).toEqual([]);
});

test("an undo that fails does not block the next", async () => {
  const { history, did } = recorder();
  did("A.");
  history.record({ text: "B.", undo: () => Promise.reject(new Error("The disk is full.")) });
  await expect(history.undo()).rejects.toThrow("full");
  expect(await history.undo()).toBe("Undone: A.");
});
