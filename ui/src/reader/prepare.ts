// Turns the engine's safe HTML into nodes for the page. That happens in a template, where nothing
// loads, and leaves no address that the web view would follow or fetch by itself.

import { foldQuoted } from "./quotes";

export function prepare(html: string): DocumentFragment {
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
  foldQuoted(root);
  return root;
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
  const wideRows = [...table.rows].filter((row) => row.cells.length > 1);
  return table.querySelector("th") !== null || wideRows.length > 1;
}

function makeScrollable(table: HTMLTableElement) {
  const frame = table.ownerDocument.createElement("div");
  frame.className = "grid";
  frame.tabIndex = 0;
  table.replaceWith(frame);
  frame.append(table);
}
