// The two ends of quiet hours.

import type { QuietHours } from "../api/types";
import { Select } from "../controls/Select";
import { clockTime } from "../time/format";

export const NIGHT: QuietHours = { from: "22:00", to: "07:00" };

const HALF_HOURS = Array.from(
  { length: 48 },
  (_, n) => `${String(Math.floor(n / 2)).padStart(2, "0")}:${n % 2 ? "30" : "00"}`,
);

const timeOfDay = (time: string) => clockTime(`2000-01-01T${time}`);

export function hoursText({ from, to }: QuietHours): string {
  return `${timeOfDay(from)} – ${timeOfDay(to)}`;
}

export function HoursRange(props: { hours: QuietHours; onChange: (hours: QuietHours) => void }) {
  const { hours, onChange } = props;
  function time(label: string, end: "from" | "to") {
    const other = end === "from" ? hours.to : hours.from;
    const times = [...new Set([...HALF_HOURS, hours[end]])].filter((one) => one !== other).sort();
    return (
      <Select
        label={label}
        options={times.map((one) => [one, timeOfDay(one)])}
        value={hours[end]}
        onChange={(chosen) => onChange({ ...hours, [end]: chosen })}
      />
    );
  }
  return (
    <>
      {" "}
      from {time("Quiet from", "from")} to {time("Quiet until", "to")}
    </>
  );
}
