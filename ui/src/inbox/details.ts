// What is known about a message, in words.

import { toJson } from "../api/json";
import type { JsonValue, StoredMessage } from "../api/types";
import { fileSize } from "../controls/count";
import { duration, fullTime } from "../time/format";

type Described = Pick<StoredMessage, "title" | "channel" | "sender" | "metadata">;

/** Only the keys that would read badly as they are spelled. */
const LABELS = new Map(
  Object.entries({
    cc: "Copied to",
    list: "Mailing list",
    messageId: "Message ID",
    date: "Written",
    url: "Link",
    meetingUrl: "Call",
    repo: "Repository",
    id: "ID",
    uid: "Event ID",
    runId: "Run",
    commentId: "Comment ID",
    type: "Kind",
    actor: "Changed by",
    start: "Starts",
    end: "Ends",
    recurring: "Repeats",
    httpStatus: "HTTP status",
    millis: "Answered in",
    downSeconds: "Down for",
    item: "As received",
  }),
);

/** These repeat the message, are a button, or tell how it was marked at its service when it came. */
const LEFT_OUT = ["summary", "added", "removed", "remedy", "unread", "pinned"];

/** The values of these are a service's own constants, such as `review_requested`. */
const CONSTANTS = ["reason", "state", "action", "type", "checks", "status", "statusCategory"];

const REASONS = new Map(
  Object.entries({
    review_requested: "Review requested",
    approval_required: "Approval required",
    mention: "Mentioned",
    mentioned: "Mentioned",
    directly_addressed: "Mentioned",
    team_mention: "Team mentioned",
    assign: "Assigned",
    assigned: "Assigned",
    author: "You opened it",
    comment: "You commented",
    manual: "Subscribed",
    state_change: "You changed its state",
    ci_activity: "Workflow run",
  }),
);

const STATES = new Map(
  Object.entries({
    open: { text: "Open", tone: "good" },
    opened: { text: "Open", tone: "good" },
    draft: { text: "Draft", tone: "idle" },
    merged: { text: "Merged", tone: "hue-5" },
    closed: { text: "Closed", tone: "idle" },
  }),
);

/** "sourceBranch" and "source_branch" become "Source branch". Other text stays as it is. */
function inWords(name: string): string {
  if (!/^[a-z]\w*$/i.test(name)) return name;
  const words = name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replaceAll("_", " ")
    .toLowerCase();
  return words.charAt(0).toUpperCase() + words.slice(1);
}

function valueText(key: string, value: JsonValue | undefined): string {
  if (value === null || value === undefined) return "";
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (Array.isArray(value))
    return value
      .map((one) => valueText(key, one))
      .filter(Boolean)
      .join(", ");
  if (typeof value === "number") {
    if (key === "size") return fileSize(value);
    if (key === "millis") return `${value.toLocaleString()} ms`;
    return key === "downSeconds" ? duration(value * 1000) : String(value);
  }
  if (typeof value !== "string") return toJson(value).replace(/^\{\}$/, "");
  if (/^\d{4}-\d\d-\d\dT\d\d:\d\d/.test(value)) return fullTime(value);
  return (
    (key === "reason" && REASONS.get(value)) || (CONSTANTS.includes(key) ? inWords(value) : value)
  );
}

/** Labels and their values. What is empty, or only repeats the heading, is left out. */
export function detailsOf({ title, channel, sender, metadata }: Described): [string, string][] {
  const repeats = (key: string, value: JsonValue | undefined) =>
    (["title", "subject"].includes(key) && value === title) ||
    (key === "attachments" && channel === "email") ||
    (["from", "fromName", "author"].includes(key) &&
      [sender?.id, sender?.name].some((one) => one === value));
  const facts = Object.entries(metadata ?? {})
    .filter(([key, value]) => !LEFT_OUT.includes(key) && !repeats(key, value))
    .map(([key, value]): [string, string] => [
      LABELS.get(key) ?? inWords(key),
      valueText(key, value),
    ]);
  const { id = "", name = "" } = sender ?? {};
  const from = name && id && name !== id ? `${name} (${id})` : name || id;
  const all: [string, string][] = [["From", from], ...facts, ["Channel", channel]];
  return all.filter(([, text]) => text);
}

/** Why a forge's item came, and what state it is in. */
export function forgeTags({
  metadata,
}: Pick<Described, "metadata">): { text: string; tone: string }[] {
  const { repo, reason, state, draft, checks } = metadata ?? {};
  if (!repo) return [];
  const isDraft = draft === true && (state === "open" || state === "opened");
  return [
    typeof reason === "string" && reason && { text: valueText("reason", reason), tone: "busy" },
    typeof state === "string" && STATES.get(isDraft ? "draft" : state),
    checks === "failing" && { text: "Checks failing", tone: "bad" },
  ].flatMap((tag) => tag || []);
}
