// Finding web addresses in plain text. A link's text is always its address, so it cannot mislead.

const ADDRESS = /\bhttps?:\/\/[^\s<>"\\]{1,2000}/gi;
const OPENING: Record<string, string> = { ")": "(", "]": "[" };

export function canOpen(url: string | null | undefined): url is string {
  return /^(https?:\/\/|mailto:)/i.test(url ?? "");
}

/** Pieces that add up to `text`. Those at odd places are addresses. */
export function splitLinks(text: string): string[] {
  const pieces: string[] = [];
  let done = 0;
  for (const match of text.matchAll(ADDRESS)) {
    const url = withoutPunctuation(match[0]);
    pieces.push(text.slice(done, match.index), url);
    done = match.index + url.length;
  }
  return [...pieces, text.slice(done)];
}

/** A closing bracket belongs to an address only if the address opened it. */
function withoutPunctuation(found: string): string {
  let url = found;
  for (;;) {
    const last = url.slice(-1);
    const opening = OPENING[last];
    const unopened = opening && url.split(last).length > url.split(opening).length;
    if (!unopened && !".,;:!?'*".includes(last)) return url;
    url = url.slice(0, -1);
  }
}
