import type { WatchSummary } from "../api/types";

/** Always stands beside the same numbers in words, so screen readers skip it. */
export function ProgressBar({
  watch: { total, completed, failed, timedOut },
}: {
  watch: WatchSummary;
}) {
  const share = (runs: number) => ({ width: `${(100 * runs) / total}%` });
  return (
    <div class="progress" aria-hidden="true">
      <span class="good" style={share(completed)} />
      <span class="warn" style={share(timedOut)} />
      <span class="bad" style={share(failed)} />
    </div>
  );
}
