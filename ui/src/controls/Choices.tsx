// The list inside a menu. A long one can be narrowed by typing.

import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Icon, type IconName } from "./Icon";
import { matching } from "./matching";
import { reveal, useVisible } from "./visible";

const ROW_HEIGHT = 32;
const LONG = 12;

export interface Item {
  text: string;
  icon?: IconName;
  /** At the end of the row. */
  note?: string;
  /** The text of the item that it is indented under. */
  under?: string;
  current?: boolean;
  /** A line is drawn above it. */
  startsSection?: boolean;
  /** Choices that take the place of this menu. */
  more?: () => Item[];
  pick?: () => unknown;
}

export function Choices(props: { label: string; all: Item[]; onPick: (item: Item) => void }) {
  const { label, all, onPick } = props;
  const id = useId();
  const [typed, setTyped] = useState("");
  const [wanted, setWanted] = useState(() => all.findIndex((item) => item.current));
  const fits = matching(typed);
  const items = typed ? all.filter(({ text, under }) => fits(`${under ?? ""} ${text}`)) : all;
  const active = Math.max(0, Math.min(wanted, items.length - 1));

  const scroller = useRef<HTMLDivElement>(null);
  const list = useRef<HTMLDivElement>(null);
  const { first, end, style } = useVisible(list, items.length, ROW_HEIGHT);
  useLayoutEffect(() => {
    // Until the dialog has opened, the list has no height to scroll in.
    queueMicrotask(() => reveal(scroller.current, active, ROW_HEIGHT));
  }, [active, typed]);

  const long = all.length > LONG;
  function pressed(event: KeyboardEvent) {
    if (event.isComposing) return;
    const letters = long ? {} : { j: 1, k: -1, Home: -all.length, End: all.length };
    const moves = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, ...letters };
    const by = moves[event.key as keyof typeof moves];
    const picks =
      event.key === "Enter" ||
      (event.key === " " && !long) ||
      (event.key === "ArrowRight" && items[active]?.more);
    if (by) setWanted(active + by);
    else if (picks && items[active]) onPick(items[active]);
    else return;
    event.preventDefault();
  }
  const keyboardProps = { "aria-activedescendant": `${id}-${active}`, onKeyDown: pressed };

  return (
    <div class={long ? "menu long" : "menu"}>
      {long && (
        <div class="with-icon">
          <Icon name="search" />
          <input
            type="text"
            role="combobox"
            name="narrow"
            aria-label={label}
            aria-controls={id}
            aria-expanded
            placeholder="Type to narrow"
            value={typed}
            onInput={(event) => {
              setTyped(event.currentTarget.value);
              setWanted(0);
            }}
            {...keyboardProps}
          />
        </div>
      )}
      <div
        ref={scroller}
        id={id}
        role="listbox"
        aria-label={label}
        tabIndex={long ? -1 : 0}
        {...keyboardProps}
      >
        <div ref={list} style={style}>
          {items.slice(first, end).map((item, offset) => (
            // biome-ignore lint/a11y: the list holds the focus and takes the keys for its rows
            <div
              key={first + offset}
              id={`${id}-${first + offset}`}
              class={item.under && !typed ? "menu-item indented" : "menu-item"}
              role="option"
              aria-selected={first + offset === active}
              aria-current={item.current}
              data-starts-section={item.startsSection}
              onMouseMove={() => setWanted(first + offset)}
              onClick={() => onPick(item)}
            >
              {item.icon && <Icon name={item.icon} />}
              <bdi class="clip">
                {item.under && typed ? `${item.under} › ${item.text}` : item.text}
              </bdi>
              {item.current && <Icon name="check" />}
              <span class="hint">{item.note}</span>
              {item.more && <Icon name="forward" />}
            </div>
          ))}
        </div>
      </div>
      {items.length === 0 && <p class="menu-item hint">Nothing matches.</p>}
    </div>
  );
}
