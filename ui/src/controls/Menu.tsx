// Menus: under a button, or wherever the user asked for one.

import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import { useKeys } from "../shell/keys";
import { attempt } from "../shell/Toast";
import { Choices, type Item } from "./Choices";
import { Dialog } from "./Dialog";
import { Icon, type IconName } from "./Icon";

export type { Item };

interface Props {
  label: string;
  icon?: IconName;
  shortcut?: string;
  kind?: "select" | "link";
  /** Called only while the menu is open. */
  items: () => Item[];
  /** Without any, the button shows only its icon. */
  children?: ComponentChildren;
}

export function Menu({ label, icon, shortcut, kind, items, children }: Props) {
  const [open, setOpen] = useState(false);
  const button = useRef<HTMLButtonElement>(null);
  useKeys(shortcut ? { [shortcut]: () => setOpen(true) } : {});

  // A tooltip would cover the first choice, so a button that says what it does has none.
  const name = children ? undefined : label;
  const tooltip = shortcut ? `${label} (${shortcut.toUpperCase()})` : name;
  const look = kind === "link" ? kind : `button ${kind ?? ""} ${children ? "" : "quiet square"}`;
  return (
    <>
      <button
        ref={button}
        type="button"
        class={look}
        title={open ? undefined : tooltip}
        aria-label={name}
        aria-haspopup="listbox"
        aria-expanded={open}
        onClick={() => setOpen(true)}
      >
        {icon && <Icon name={icon} />}
        {children}
        {kind === "select" && <Icon name="down" />}
      </button>
      {open && (
        <Popup
          label={label}
          anchor={button.current?.getBoundingClientRect()}
          items={items()}
          onClose={() => setOpen(false)}
        />
      )}
    </>
  );
}

interface PopupProps {
  label: string;
  anchor?: DOMRect;
  items: Item[];
  onClose: () => void;
}

export function Popup({ label, anchor, items, onClose }: PopupProps) {
  const [inner, setInner] = useState<Item>();

  function pick(item: Item) {
    if (item.more) return setInner(item);
    // Closing gives the focus back, so it comes first: the choice may move the focus elsewhere.
    [...document.querySelectorAll("dialog")].at(-1)?.close();
    onClose();
    attempt(Promise.resolve(item.pick?.()));
  }

  const name = inner?.text ?? label;
  return (
    <Dialog label={name} anchor={anchor} onClose={onClose}>
      <Choices key={name} label={name} all={inner?.more?.() ?? items} onPick={pick} />
    </Dialog>
  );
}

/** Where a context menu goes: at the pointer, or for the keyboard at the start of `row`. */
export function menuAnchor(event: Event, row?: Element | null): DOMRect {
  if (event instanceof MouseEvent) return new DOMRect(event.clientX, event.clientY);
  const { left = 0, top = 0, height = 0 } = row?.getBoundingClientRect() ?? {};
  return new DOMRect(left + 32, top + height / 2);
}

export function asksForMenu({ key, shiftKey }: KeyboardEvent): boolean {
  return key === "ContextMenu" || (key === "F10" && shiftKey);
}
