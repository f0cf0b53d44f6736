// Laying out a whole long article would freeze the window, so it is shown a part at a time.

/** In characters. Several screens of text. */
export const PART_LENGTH = 20_000;
/** What an element counts for, so that markup with little text is divided too. */
const ELEMENT_LENGTH = 20;

/** Hides all but the first part. Returns the elements to show again for each later part. */
export function hideLaterParts(root: HTMLElement): HTMLElement[][] {
  const later: HTMLElement[][] = [];
  let length = 0;

  function hideWithin(parent: Node, parentPart: number) {
    for (let node: Node | null = parent.firstChild; node; node = node.nextSibling) {
      const part = Math.floor(length / PART_LENGTH);
      if (node instanceof Text) {
        if (node.length > 2 * PART_LENGTH) node.splitText(cutAfter(node.data, PART_LENGTH));
        length += node.length;
        if (part === parentPart || !node.data.trim()) continue;
        node = wrap(node);
      } else {
        length += ELEMENT_LENGTH;
        hideWithin(node, part);
      }
      if (part === parentPart || !(node instanceof HTMLElement)) continue;
      node.style.display = "none";
      while (later.length < part) later.push([]);
      later[part - 1]?.push(node);
    }
  }
  hideWithin(root, 0);
  return later;
}

export function showParts(parts: HTMLElement[][]) {
  for (const element of parts.flat()) element.removeAttribute("style");
}

/** The first place from `from` on at which the text can be cut: between words, if one ends soon. */
export function cutAfter(text: string, from: number): number {
  const space = text.slice(from, from + 2000).search(/\s/);
  if (space >= 0) return from + space;
  return (text.codePointAt(from - 1) ?? 0) > 0xffff ? from + 1 : from;
}

function wrap(text: Text): HTMLElement {
  const span = text.ownerDocument.createElement("span");
  text.replaceWith(span);
  span.append(text);
  return span;
}
