// Folds the earlier mail that a reply quotes. An answer between quotes needs them, so only the
// history at the end is folded, and never all of a mail.

export const QUOTE_LABEL = "Quoted text";

const DIVIDER = /^(-{3,} ?Original Message ?-{3,}|_{20,})$/i;
/** Some mail programs put the signature below the history. */
const SIGNATURE = /^--(\s|$)/;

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
  const signature = lines.findLastIndex((_, at) => line(at) === "--");
  const isSignatureLast = signature > lines.findLastIndex((one) => one.startsWith(">"));
  const end = isSignatureLast ? signature : lines.length;
  let start = end;
  while (start > 0 && /^(>|$)/.test(line(start - 1))) start--;
  if (!lines.slice(start, end).some((one) => one.trim())) return lines.length;
  return start > 1 && line(start - 1).endsWith(":") ? start - 1 : start;
}

/** The engine marks quoted history with the classes `quoted` and `quoted-below`. */
export function foldQuoted(root: DocumentFragment) {
  const rangeOf = (narrow: (range: Range) => void) => {
    const range = root.ownerDocument.createRange();
    range.selectNodeContents(root);
    narrow(range);
    return range;
  };
  const textOf = (narrow: (range: Range) => void) => rangeOf(narrow).toString().trim();
  const head = root.querySelector(".quoted-below");
  const last = [...root.querySelectorAll(".quoted:not(.quoted .quoted)")].at(-1);
  const first = head ?? last;
  if (!first || !textOf((range) => range.setEndBefore(first))) return;
  const after = head ? "" : textOf((range) => range.setStartAfter(first));
  if (after && !SIGNATURE.test(after)) return;

  const fold = root.ownerDocument.createElement("details");
  fold.className = "quote-fold";
  fold.appendChild(root.ownerDocument.createElement("summary")).textContent = QUOTE_LABEL;
  const history = rangeOf((range) =>
    head ? range.setStartBefore(first) : range.selectNode(first),
  );
  fold.append(history.extractContents());
  history.insertNode(fold);
}
