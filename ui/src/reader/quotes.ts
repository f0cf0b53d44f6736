// Folds the earlier mail that a reply quotes. An answer between quotes needs them, so only the
// history at the end is folded, and never all of a mail.

export const QUOTE_LABEL = "Quoted text";

const DIVIDER = /^(-{3,} ?Original Message ?-{3,}|_{20,})$/i;

export function splitQuoted(text: string): { own: string; quoted: string } {
  const lines = text.split("\n");
  const start = historyStart(lines);
  const own = lines.slice(0, start).join("\n").trimEnd();
  const quoted = lines.slice(start).join("\n").trim();
  return own && quoted ? { own, quoted } : { own: text, quoted: "" };
}

function historyStart(lines: string[]): number {
  const line = (at: number) => lines[at]?.trim() ?? "";
  // Outlook marks no line, and puts the earlier mail's headers under a divider.
  const divider = lines.findIndex((_, at) => DIVIDER.test(line(at)) && /^\S+: /.test(line(at + 1)));
  if (divider >= 0) return divider;
  let start = lines.length;
  while (start > 0 && /^(>|$)/.test(line(start - 1))) start--;
  const quotes = lines.slice(start).some((one) => one.trim());
  return quotes && start > 1 && line(start - 1).endsWith(":") ? start - 1 : start;
}

/** The engine marks quoted history with the classes `quoted` and `quoted-below`. */
export function foldQuoted(root: DocumentFragment) {
  const textOf = (choose: (range: Range) => void) => {
    const range = new Range();
    range.selectNodeContents(root);
    choose(range);
    return range.toString().trim();
  };
  const head = root.querySelector(".quoted-below");
  const last = [...root.querySelectorAll(".quoted:not(.quoted .quoted)")].at(-1);
  const first = head ?? last;
  if (!first || !textOf((range) => range.setEndBefore(first))) return;
  if (!head && textOf((range) => range.setStartAfter(first))) return;

  const fold = root.ownerDocument.createElement("details");
  fold.className = "quote-fold";
  fold.appendChild(root.ownerDocument.createElement("summary")).textContent = QUOTE_LABEL;
  first.before(fold);
  while (fold.nextSibling) fold.append(fold.nextSibling);
}
