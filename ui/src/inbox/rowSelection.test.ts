import { expect, test } from "vitest";
import { isChosen, selectionsOf } from "./rowSelection";

const filter = { place: "inbox", threads: true } as const;

test("unticking one of all leaves the rest selected, read from the engine or not", () => {
  const chosen = { all: true, upTo: 283, ticks: new Map([[282, false]]) };
  expect(selectionsOf(chosen, filter, [283, 282, 281], [])).toEqual([
    { rows: { filter, ids: null, except: [282], upTo: 283 } },
  ]);
});

test("what arrives after all were selected is selected only once it is ticked", () => {
  const chosen = { all: true, upTo: 2, ticks: new Map([[4, true]]) };
  expect([4, 3, 2].map((id) => isChosen(chosen, id))).toEqual([true, false, true]);
  expect(selectionsOf(chosen, filter, [4, 3, 2], [])[1]).toEqual({
    rows: { filter, ids: [4], except: [], upTo: 4 },
  });
});

test("all of the unread includes the opened rows that are still shown", () => {
  const chosen = { all: true, upTo: 3, ticks: new Map() };
  expect(selectionsOf(chosen, { ...filter, unread: true }, [3, 2, 1], [2])[1]).toEqual({
    rows: { filter, ids: [2], except: [], upTo: 3 },
  });
});
