// A modal dialog. It traps the keyboard focus, and restores it when closed.

import "./dialog.css";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

const MARGIN = 8;

interface Props {
  label: string;
  /** The area to position the dialog against. Without one, the dialog is centred. */
  anchor?: DOMRect;
  onClose: () => void;
  children: ComponentChildren;
}

export function Dialog({ label, anchor, onClose, children }: Props) {
  const box = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = box.current;
    dialog?.showModal();
    return () => dialog?.close();
  }, []);
  // A new label means new content, which has another size and has lost the focus.
  useLayoutEffect(() => {
    const dialog = box.current;
    if (dialog && anchor) positionNear(dialog, anchor);
    if (dialog?.contains(document.activeElement)) return;
    dialog?.querySelector<HTMLElement>("input, [tabindex='0']")?.focus();
  }, [label]);

  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: a click outside closes it, as Escape does
    <dialog
      ref={box}
      class={anchor ? "popup" : "sheet"}
      aria-label={label}
      onCancel={onClose}
      onClose={onClose}
      onClick={(event) => event.target === box.current && onClose()}
      onContextMenu={(event) => event.target === box.current && onClose()}
    >
      {children}
    </dialog>
  );
}

function positionNear(dialog: HTMLElement, { left, top, bottom }: DOMRect): void {
  const { offsetWidth: width, offsetHeight: height } = dialog;
  const fitsBelow = bottom + height + MARGIN < innerHeight;
  dialog.style.left = `${Math.max(MARGIN, Math.min(left, innerWidth - width - MARGIN))}px`;
  const above = top - height - 4;
  const otherwise = above >= MARGIN ? above : Math.max(MARGIN, innerHeight - height - MARGIN);
  dialog.style.top = `${fitsBelow ? bottom + 4 : otherwise}px`;
}
