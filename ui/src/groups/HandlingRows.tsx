// How the new messages of a group or a connector arrive: set here, or taken from a group above.

import "./groups.css";
import { call } from "../api/bridge";
import type {
  Classification,
  Handling,
  HandlingOwner,
  Noise,
  QuietTimes,
  Weekday,
} from "../api/types";
import { Row } from "../controls/Group";
import { Segments } from "../controls/Segments";
import { Select } from "../controls/Select";
import { HoursRange, hoursText, NIGHT } from "../general/HoursRange";
import { CLASSIFICATIONS, classifications } from "../inbox/view";
import { useApp } from "../shell/state";
import { attempt, toast } from "../shell/Toast";
import { changes } from "../shell/undo";
import { weekdayName } from "../time/format";
import { lineage } from "./tree";

export const NOISES: [Noise, string][] = [
  ["notify", "Notify"],
  ["count", "Count only"],
  ["mute", "Mute"],
];

const MEANINGS: Record<Noise, string> = {
  notify: "They show a notification and count as unread.",
  count: "They count as unread, with no notification. Failures are still told.",
  mute: "They reach the inbox already read. Failures are still told.",
};

const WEEK: Weekday[] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
const NEVER: QuietTimes = { hours: null, days: [] };
const WEEKEND: QuietTimes = { hours: null, days: ["sat", "sun"] };

interface Props {
  owner: HandlingOwner;
  name: string;
  own: Handling;
  /** The path of the group that it is in. */
  parent: string | null;
}

export function HandlingRows({ owner, name, own, parent }: Props) {
  const above = lineage(useApp().overview.groups, parent);
  const inherited = above[0]?.handling;
  const noise = own.noise ?? inherited?.noise ?? "notify";
  const quiet = own.quiet ?? inherited?.quiet ?? NEVER;

  /** `edit` gets the stored settings, so that quick changes build on each other. */
  function set<K extends keyof Handling>(
    key: K,
    what: string,
    edit: (old: Handling[K]) => Handling[K],
  ) {
    const changing = changes.inOrder(async () => {
      const before = await update(owner, key, edit);
      toast(`Changed ${what} of ${name}.`, () => update(owner, key, () => before));
    });
    attempt(changing);
  }
  const setQuiet = (edit: (old: QuietTimes | null) => QuietTimes | null) =>
    set("quiet", "the quiet times", edit);

  function origin(key: keyof Handling): string {
    const group = own[key] === null && above.find((one) => one.own[key] !== null);
    return group ? ` Set by ${group.name}.` : "";
  }

  const asGroup = parent === null ? [] : [[null, "As the group"] as [null, string]];
  const quietKind = own.quiet === null ? null : isNever(own.quiet) ? "never" : "own";
  const classification = inherited?.classification;
  return (
    <>
      <div class="handling">
        <Row title="New messages" text={MEANINGS[noise] + origin("noise")}>
          <Segments<Noise | null>
            label="New messages"
            options={[...asGroup, ...NOISES]}
            value={parent === null ? noise : own.noise}
            onChange={(chosen) =>
              set("noise", "the notifications", () =>
                parent === null && chosen === "notify" ? null : chosen,
              )
            }
          />
        </Row>
      </div>
      <div>
        <Row title="Quiet times" text={quietText(quiet) + origin("quiet")}>
          <Select<"never" | "own" | null>
            label="Quiet times"
            options={[...asGroup, ["never", "None"], ["own", "At these times"]]}
            value={quietKind ?? (parent === null ? "never" : null)}
            onChange={(kind) => {
              const none = kind === "never" && parent !== null ? NEVER : null;
              setQuiet(() => (kind === "own" ? (isNever(quiet) ? WEEKEND : quiet) : none));
            }}
          />
        </Row>
        {quietKind === "own" && (
          <QuietEditor quiet={quiet} onEdit={(edit) => setQuiet((old) => edit(old ?? NEVER))} />
        )}
      </div>
      <Row
        title="Classification"
        text={`For new messages that come without one.${origin("classification")}`}
      >
        <Select<Classification | null>
          label="Classification"
          options={[
            [null, classification ? `As the group (${CLASSIFICATIONS[classification]})` : "None"],
            ...classifications,
          ]}
          value={own.classification}
          onChange={(chosen) => set("classification", "the classification", () => chosen)}
        />
      </Row>
    </>
  );
}

/** Changes one of the settings, and returns what it was. */
async function update<K extends keyof Handling>(
  of: HandlingOwner,
  key: K,
  edit: (old: Handling[K]) => Handling[K],
) {
  const { groups, connectors } = await call("overview", {});
  const found =
    "group" in of
      ? groups.find(({ path }) => path === of.group)
      : connectors.find(({ name }) => name === of.connector);
  if (!found) throw "It has been removed or renamed.";
  await call("setHandling", { of, handling: { ...found.own, [key]: edit(found.own[key]) } });
  return found.own[key];
}

function isNever({ hours, days }: QuietTimes): boolean {
  return !hours && days.length === 0;
}

function quietText(quiet: QuietTimes): string {
  if (isNever(quiet)) return "Only Perch’s own quiet hours hold its notifications.";
  const days = WEEK.flatMap((day, index) => (quiet.days.includes(day) ? weekdayName(index) : []));
  const times = [
    days.length > 0 && `all day on ${days.join(", ")}`,
    quiet.hours && `daily ${hoursText(quiet.hours)}`,
  ];
  return `Notifications wait ${times.filter(Boolean).join(", and ")}.`;
}

function QuietEditor(props: {
  quiet: QuietTimes;
  onEdit: (edit: (old: QuietTimes) => QuietTimes) => void;
}) {
  const { quiet, onEdit } = props;
  const toggle = (day: Weekday) =>
    onEdit((old) => ({
      ...old,
      days: WEEK.filter((one) => old.days.includes(one) !== (one === day)),
    }));
  return (
    <>
      <div class="row continued">
        <span class="quiet-label">All day on</span>
        <fieldset class="segments days" aria-label="Quiet days">
          {WEEK.map((day, index) => (
            <button
              key={day}
              type="button"
              aria-pressed={quiet.days.includes(day)}
              onClick={() => toggle(day)}
            >
              {weekdayName(index)}
            </button>
          ))}
        </fieldset>
      </div>
      <div class="row continued quiet-hours">
        <label class="check quiet-label">
          <input
            type="checkbox"
            checked={quiet.hours !== null}
            onChange={() => onEdit((old) => ({ ...old, hours: old.hours ? null : NIGHT }))}
          />
          Every day
        </label>
        {quiet.hours ? (
          <HoursRange
            hours={quiet.hours}
            onChange={(hours) => onEdit((old) => ({ ...old, hours }))}
          />
        ) : (
          <span class="hint">at certain hours</span>
        )}
      </div>
    </>
  );
}
