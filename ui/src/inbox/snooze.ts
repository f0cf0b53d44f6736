// The times that a message can be put off until.

const MORNING = 8;
const EVENING = 18;

/** The next time that it is morning. Shortly after midnight, that is today. */
export function nextMorning(now: Date): Date {
  const days = now.getHours() < MORNING - 1 ? 0 : 1;
  return new Date(now.getFullYear(), now.getMonth(), now.getDate() + days, MORNING);
}

export function snoozeTimes(now: Date): [string, Date][] {
  const at = (days: number, hour: number) =>
    new Date(now.getFullYear(), now.getMonth(), now.getDate() + days, hour);
  // Shortly after midnight, the next morning is today's.
  const early = now.getHours() < MORNING - 1;
  const evening: [string, Date][] =
    now.getHours() < EVENING - 1 ? [["This evening", at(0, EVENING)]] : [];
  return [
    ["In an hour", new Date(now.getTime() + 3_600_000)],
    ...(early ? [["This morning", at(0, MORNING)] as [string, Date]] : evening),
    ["Tomorrow", at(1, MORNING)],
    ["Next week", at((8 - now.getDay()) % 7 || 7, MORNING)],
    ["In a month", at(30, MORNING)],
  ];
}

/** A local time as the date and time inputs hold it. */
export function inputValues(at: Date): { day: string; time: string } {
  const local = new Date(+at - at.getTimezoneOffset() * 60_000).toISOString();
  return { day: local.slice(0, 10), time: local.slice(11, 16) };
}
