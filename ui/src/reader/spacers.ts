// Mail and old pages make room with empty paragraphs, cells and line breaks. Without their
// author's styles, those would leave large gaps.

const WITH_MARGIN = "p, table, .grid, ul, ol, blockquote, pre, figure, hr, h1, h2, h3, h4, h5, h6";
/** A table of data keeps its blank cells, which hold the others in their columns. */
const MAY_BE_SPACERS = "p, h1, h2, h3, h4, h5, h6, .layout > * > tr, .layout > * > tr > td";
const SEEN_WITHOUT_TEXT = "img, .picture, hr";
/** Mail pads its preview with characters that are invisible but not white space. */
const VISIBLE = /[^\s\p{Default_Ignorable_Code_Point}]/u;

export function removeSpacers(root: DocumentFragment) {
  for (const element of root.querySelectorAll(MAY_BE_SPACERS)) {
    if (!hasText(element) && !element.querySelector(SEEN_WITHOUT_TEXT)) element.remove();
  }
  for (const lineBreak of root.querySelectorAll("br:not(pre br)")) {
    const before = previous(lineBreak);
    const isThird = matches(before, "br") && matches(before && previous(before), "br");
    if (isThird || matches(before, WITH_MARGIN)) lineBreak.remove();
  }
}

function hasText(node: Node): boolean {
  return VISIBLE.test(node.textContent ?? "");
}

/** The sibling before it, past any white space. */
function previous(node: Node): Node | null {
  let before = node.previousSibling;
  while (before?.nodeType === Node.TEXT_NODE && !hasText(before)) before = before.previousSibling;
  return before;
}

function matches(node: Node | null, selector: string): boolean {
  return node instanceof Element && node.matches(selector);
}
