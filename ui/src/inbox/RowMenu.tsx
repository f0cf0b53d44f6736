// The context menu of a row, or of all the selected rows if it is one of them.

import { openLink } from "../api/bridge";
import type { Change, MessageSummary } from "../api/types";
import { canOpen } from "../controls/links";
import { type Item, Popup } from "../controls/Menu";
import { go } from "../shell/location";
import { toast } from "../shell/Toast";
import { classifyItems, type Marked, snoozeItems, type Toggle, togglesFor } from "./choices";

interface Props {
  anchor: DOMRect;
  messages: Marked[];
  /** Absent when the menu is for several rows. */
  row?: MessageSummary;
  onChange: (change: Change) => void;
  onAskTime: () => void;
  onClose: () => void;
}

export function RowMenu({ anchor, messages, row, onChange, onAskTime, onClose }: Props) {
  const { archive, star, read } = togglesFor(messages);
  const item = ({ label, icon, shortcut, change }: Toggle): Item => ({
    text: label,
    icon,
    note: shortcut.toUpperCase(),
    pick: () => onChange(change),
  });
  const items: Item[] = [
    item(read),
    item(star),
    item(archive),
    { text: "Snooze", icon: "clock", more: () => snoozeItems(onChange, onAskTime) },
    { text: "Classify", icon: "tag", more: () => classifyItems(messages, onChange) },
    ...(row ? itemsOf(row) : []),
  ];
  return <Popup label="Message actions" anchor={anchor} items={items} onClose={onClose} />;
}

function itemsOf({ id, url, connector }: MessageSummary): Item[] {
  const items: Item[] = [];
  if (canOpen(url)) {
    const copy = () => navigator.clipboard.writeText(url).then(() => toast("Copied the link."));
    items.push({ text: "Open in browser", icon: "external", note: "O", pick: () => openLink(url) });
    items.push({ text: "Copy the link", icon: "copy", pick: copy });
  }
  items.push({
    text: "Create a rule",
    icon: "bolt",
    note: "R",
    pick: () => go({ page: "newRule", message: id }),
  });
  if (connector) {
    items.push({
      text: `Show only ${connector}`,
      icon: "inbox",
      pick: () => go({ page: "inbox", connector }),
    });
    items.push({
      text: `Settings of ${connector}`,
      icon: "sliders",
      pick: () => go({ page: "connector", name: connector }),
    });
  }
  return items.map((item, place) => ({ ...item, startsSection: place === 0 || undefined }));
}
