import { expect, test } from "vitest";
import type { Field, JsonValue, PathTo } from "../api/types";
import { ownField } from "../form/draft";
import { lines } from "./paths";
import { advice, type Form, looksLikeDate, pick, targetAfter, usesOf } from "./picking";

const path = (key: string, to: PathTo, rest: Partial<Field> = {}) =>
  ownField(key, key, { input: { type: "path", to }, required: false, ...rest });
const id = path("id", "item", { default: "$.id" });
const title = path("title", "item", { placeholder: "$.title" });
const time = path("time", "item");
const fields = [path("items", "list"), id, title, time, path("next", "reply")];

const form = (texts: Record<string, string> = {}): Form => ({
  fields,
  textOf: (field) => texts[field.key] ?? String(field.default ?? ""),
});

function line(sample: JsonValue, value: JsonValue) {
  const found = lines(sample).find((one) => one.value === value);
  if (!found) throw new Error(`no line for ${value}`);
  return found;
}

test("after the usual fields, no field waits for a stray click", () => {
  expect(targetAfter(form(), id)).toBe(title);
  expect(targetAfter(form(), title)).toBeUndefined();
});

test("a value in a second list is a change of list, which starts over", () => {
  const sample = { orders: [{ id: 1, name: "Ada" }], users: [{ id: 2, login: "kim" }] };
  const chosen = form({ items: "orders[?@.id]", time: "$.name" });
  expect(pick(chosen, title, line(sample, "Ada"))).toEqual({
    paths: { title: "$.name", items: "orders[?@.id]" },
  });
  expect(pick(chosen, title, line(sample, "kim"))).toEqual({
    paths: { items: "$.users", id: "", title: "$.login", time: "" },
    otherList: "$.users",
  });
  expect([1, 2].map((value) => usesOf(chosen, line(sample, value)))).toEqual([[id], []]);
});

test("a reply keyed by id is a list, whose key can be the id", () => {
  const sample = { data: { a1: { name: "Ada", age: 1 }, b2: { name: "Kim", age: 2 } } };
  expect(pick(form(), id, line(sample, "a1"))?.paths).toEqual({ id: "~", items: "$.data.*" });
  expect(pick(form(), title, line(sample, "a1"))).toBeUndefined();
  expect(pick(form({ items: "$.data.*" }), title, line(sample, "Ada"))).toEqual({
    paths: { title: "$.name", items: "$.data.*" },
  });
  const envelope = { data: { orders: [{ id: 7 }] }, meta: { count: 1 } };
  expect(pick(form(), id, line(envelope, 7))?.paths.items).toBe("$.data.orders");
});

test("the user is told of a missing id, a time that is no date, and a reply with no items", () => {
  const sample = lines([{ sku: "k-1", state: "open", at: "2030-01-15T09:30:00Z" }]);
  expect(advice(form(), sample)).toContain("nothing at $.id");
  expect(advice(form({ items: "$", id: "sku", time: "$.state" }), sample)).toContain("“open”");
  expect(advice(form({ items: "$", id: "sku", time: "$.at" }), sample)).toBeUndefined();
  expect(advice(form(), lines({ data: [] }))).toContain("no items");
});

test("dates are told from other numbers and words", () => {
  const dates = [1893456000, 1893456000000, "15.01.2030", "Tue, 15 Jan 2030", "2030-01-15"];
  expect(dates.filter((value) => !looksLikeDate(value))).toEqual([]);
  expect([7, 19.99, "Order 12", true].filter(looksLikeDate)).toEqual([]);
});
