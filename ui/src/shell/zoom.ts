// Making everything in the window larger or smaller. The app applies the remembered zoom.

import { useKeys } from "./keys";
import { remember, remembered } from "./remembered";
import { toast } from "./Toast";

export const ZOOMS = [0.8, 0.9, 1, 1.1, 1.25, 1.5, 1.75, 2];

export function percent(zoom: number): string {
  return `${Math.round(zoom * 100)}%`;
}

export function useZoomKeys(): void {
  function set(zoom = remembered().zoom) {
    remember({ zoom });
    toast(`Zoom is ${percent(zoom)}.`);
  }
  const larger = () => set(ZOOMS.find((zoom) => zoom > remembered().zoom));
  useKeys({
    "mod++": larger,
    "mod+=": larger,
    "mod+-": () => set(ZOOMS.findLast((zoom) => zoom < remembered().zoom)),
    "mod+0": () => set(1),
  });
}
