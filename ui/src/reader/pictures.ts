// Asks the engine for each picture of a message, as it comes near the visible part.

import { call } from "../api/bridge";
import type { ApiError } from "../api/types";

export const REMOTE = '.picture[data-src^="http"]';
export const ATTACHED = '.picture[data-src^="cid:"]';

/** Loads those that `which` selects. Returns the function that stops it. */
export function loadPictures(
  root: HTMLElement,
  message: number,
  which: string,
  onFailure: (why: string) => void,
): () => void {
  const observer = new IntersectionObserver(
    (entries) => {
      for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
        observer.unobserve(target);
        load(target as HTMLElement, message).catch((error: ApiError) => onFailure(error.message));
      }
    },
    { root: root.closest(".reader-scroll"), rootMargin: "800px" },
  );
  for (const place of root.querySelectorAll(which)) observer.observe(place);
  return () => observer.disconnect();
}

async function load(place: HTMLElement, id: number) {
  const picture = new Image();
  picture.src = await call("fetchPicture", { id, src: place.dataset.src ?? "" });
  await picture.decode().catch(() => {
    throw new Error("Its format is not one that Perch can show.");
  });
  picture.alt = place.textContent ?? "";
  picture.title = place.title;
  if (/^[1-9]\d*(px)?$/.test(place.dataset.width ?? "")) {
    picture.width = Number.parseInt(place.dataset.width ?? "", 10);
  }
  place.replaceWith(picture);
}
