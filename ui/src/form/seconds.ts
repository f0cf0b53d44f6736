// Lengths of time as people say them, for settings that are kept in seconds.

const UNITS: [name: string, seconds: number, spellings: RegExp][] = [
  ["week", 604_800, /^w(eeks?)?$/],
  ["day", 86_400, /^d(ays?)?$/],
  ["hour", 3600, /^h(rs?|ours?)?$/],
  ["minute", 60, /^m(ins?|inutes?)?$/],
  ["second", 1, /^(s(ecs?|econds?)?)?$/],
];

export const USUAL_LENGTHS = [30, 60, 300, 900, 3600, 86_400].map(inWords);

/** In the largest unit that divides it: "15 minutes" for 900. */
export function inWords(seconds: number): string {
  const [name, size] = UNITS.find(([, size]) => seconds % size === 0) ?? ["second", 1];
  return `${seconds / size} ${name}${seconds === size ? "" : "s"}`;
}

/** "15 min", "1,5 hours" or "1 h 30 min". A bare number counts seconds. */
export function toSeconds(text: string): number | undefined {
  const length = /(\d+(?:[.,]\d{1,2})?)\s*([a-z]*)\s*/gy;
  const typed = text.trim().toLowerCase();
  const parts = [...typed.matchAll(length)];
  if (!typed || parts.map(([whole]) => whole).join("") !== typed) return undefined;
  let total = 0;
  for (const [, amount = "", spelling = ""] of parts) {
    const unit = UNITS.find(([, , spellings]) => spellings.test(spelling));
    if (!unit || (!spelling && parts.length > 1)) return undefined;
    total += Number(amount.replace(",", ".")) * unit[1];
  }
  return Math.round(total * 100) / 100;
}
