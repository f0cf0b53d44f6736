// Where the window is, and how it gets elsewhere.

import { useLayoutEffect, useState } from "preact/hooks";
import { href, parse, type Route } from "./route";

let visits = 0;
let previous: Route | undefined;

/** The page that was shown before this one. */
export function previousRoute(): Route | undefined {
  return previous;
}

export function go(route: Route): void {
  location.hash = href(route);
}

/** Goes there without leaving the present page in the history. */
export function replace(route: Route): void {
  history.replaceState(null, "", href(route));
  dispatchEvent(new Event("hashchange"));
}

/**
 * Navigates for a click on a notification or the tray. It counts as a visit even if the page is
 * already shown.
 */
export function visit(page: string): void {
  visits += 1;
  replace(parse(page));
}

export function useLocation(): { route: Route; visits: number } {
  const [place, setPlace] = useState(here);
  useLayoutEffect(() => {
    let shown = place.route;
    function moved() {
      const next = here();
      if (href(next.route) !== href(shown)) previous = shown;
      shown = next.route;
      setPlace(next);
    }
    addEventListener("hashchange", moved);
    return () => removeEventListener("hashchange", moved);
  }, []);
  return place;
}

function here() {
  return { route: parse(location.hash), visits };
}
