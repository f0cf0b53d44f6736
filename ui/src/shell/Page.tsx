// The frame of every page: a bar with its title and actions, over its content.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Icon } from "../controls/Icon";
import { StorageNotice } from "../general/notices";
import { href, type Route } from "./route";

interface Props {
  title: string;
  /** The page above this one. */
  parent?: { title: string; route: Route };
  /** Where the Back button leads, if not to `parent`. */
  back?: Props["parent"];
  /** Beside the title. */
  badge?: ComponentChildren;
  actions?: ComponentChildren;
  /** `column` scrolls and is as wide as is good to read; `full` leaves both to the content. */
  layout?: "column" | "full";
  /** Coming back to the page finds it scrolled as it was left. */
  keepsScroll?: boolean;
  children?: ComponentChildren;
}

/** By the page's address. */
const scrollTops = new Map<string, number>();

export function Page(props: Props) {
  const {
    title,
    parent,
    back = parent,
    badge,
    actions,
    layout = "column",
    keepsScroll,
    children,
  } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const heading = useRef<HTMLHeadingElement>(null);
  useTitle(title, parent?.title);
  useLayoutEffect(() => {
    // The link that was clicked is gone, so move the focus to the heading. Otherwise Tab would
    // restart at the sidebar.
    if (document.activeElement === document.body) heading.current?.focus();
  }, []);
  useLayoutEffect(() => {
    const box = scroller.current;
    if (!keepsScroll || !box) return;
    const address = location.hash;
    box.scrollTop = scrollTops.get(address) ?? 0;
    const scrolled = () => scrollTops.set(address, box.scrollTop);
    box.addEventListener("scroll", scrolled);
    return () => box.removeEventListener("scroll", scrolled);
  }, [keepsScroll]);

  return (
    <main class="page">
      <header class="page-bar">
        {back && (
          <a class="button quiet square" href={href(back.route)} title={`Back to ${back.title}`}>
            <Icon name="back" label={`Back to ${back.title}`} />
          </a>
        )}
        <h1 ref={heading} tabIndex={-1} class="clip" dir="auto">
          {title}
        </h1>
        {badge}
        <div class="page-actions">{actions}</div>
      </header>
      <StorageNotice />
      {layout === "full" ? (
        children
      ) : (
        <div ref={scroller} class="page-scroll">
          <div class="column">{children}</div>
        </div>
      )}
    </main>
  );
}

/** The native window's title follows the document's. */
export function useTitle(title: string, parent?: string): void {
  useLayoutEffect(() => {
    document.title = [title, parent, "Perch"].filter(Boolean).join(" – ");
  }, [title, parent]);
}
