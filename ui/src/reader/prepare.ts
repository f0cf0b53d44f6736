// Turns the engine's safe HTML into nodes for the page. That happens in a template, where nothing
// loads, and leaves no address that the web view would follow or fetch by itself.

import { foldQuoted } from "./quotes";
import { removeSpacers } from "./spacers";

export function prepare(html: string): HTMLElement {
  const template = document.createElement("template");
  template.innerHTML = html;
  const root = template.content;
  for (const link of root.querySelectorAll<HTMLAnchorElement>("a[href]")) {
    link.dataset.url = link.getAttribute("href") ?? "";
    link.removeAttribute("href");
    // The author's tooltip could pose as the link's target.
    link.removeAttribute("title");
    link.setAttribute("role", "link");
    link.tabIndex = 0;
  }
  for (const picture of root.querySelectorAll("img")) holdBack(picture);
  for (const table of root.querySelectorAll("table")) {
    if (holdsData(table)) makeScrollable(table);
    else table.className = "layout";
  }
  removeSpacers(root);
  foldQuoted(root);
  // WebKit takes seconds to put thousands of nodes straight into the page, and no time for one.
  const whole = root.ownerDocument.createElement("div");
  whole.append(root);
  return whole;
}

/** Until it has loaded, a picture's description stands in its place. */
function holdBack(picture: HTMLImageElement) {
  const src = picture.getAttribute("src");
  if (src?.startsWith("data:")) return;
  const place = picture.ownerDocument.createElement("span");
  place.className = "picture";
  place.textContent = picture.alt;
  place.title = picture.title;
  place.dataset.width = picture.getAttribute("width") ?? "";
  if (src) place.dataset.src = src;
  picture.replaceWith(place);
}

/** Mail arranges its whole page with tables, which must not be drawn as grids. */
function holdsData(table: HTMLTableElement): boolean {
  if (table.classList.contains("layout") || table.querySelector("table")) return false;
  if (table.querySelector("th")) return true;
  const hasText = (cell: Element) => Boolean(cell.textContent?.trim());
  const wideRows = [...table.rows].filter((row) => [...row.cells].filter(hasText).length > 1);
  return wideRows.length > 1 && !table.querySelector("h1, h2, h3, h4, h5, h6");
}

function makeScrollable(table: HTMLTableElement) {
  const frame = table.ownerDocument.createElement("div");
  frame.className = "grid";
  frame.tabIndex = 0;
  table.replaceWith(frame);
  frame.append(table);
}
