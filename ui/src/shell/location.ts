// Where the window is, and how it gets elsewhere.

import { useLayoutEffect, useState } from "preact/hooks";
import { href, parse, type Route } from "./route";

let visits = 0;

export function go(route: Route): void {
  location.hash = href(route);
}

/** Goes there without leaving the present page in the history. */
export function replace(route: Route): void {
  history.replaceState(null, "", href(route));
  dispatchEvent(new Event("hashchange"));
}

/** A click outside the window. It counts even when the window already shows that page. */
export function visit(page: string): void {
  visits += 1;
  replace(parse(page));
}

export function useLocation(): { route: Route; visits: number } {
  const [place, setPlace] = useState(here);
  useLayoutEffect(() => {
    const moved = () => setPlace(here());
    addEventListener("hashchange", moved);
    return () => removeEventListener("hashchange", moved);
  }, []);
  return place;
}

function here() {
  return { route: parse(location.hash), visits };
}
