// The building blocks of a settings page: a card under a heading, and its rows.

import type { ComponentChildren } from "preact";

export function Group({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section class="group" aria-label={title}>
      <h2>{title}</h2>
      <div class="card rows">{children}</div>
    </section>
  );
}

interface RowProps {
  title: string;
  text?: string;
  children?: ComponentChildren;
}

export function Row({ title, text, children }: RowProps) {
  return (
    <div class="row">
      <div class="row-text">
        <div>{title}</div>
        {text && <p class="hint selectable">{text}</p>}
      </div>
      {children}
    </div>
  );
}
