// A state as a shape, a word and a colour, so that none of the three has to carry it alone.

import { Icon, type IconName } from "./Icon";

type Tone = "good" | "bad" | "warn" | "busy" | "idle";

export interface Look {
  shape: IconName;
  word: string;
  tone: Tone;
}

export function Badge({ look }: { look: Look }) {
  return (
    <span class={`badge ${look.tone}`}>
      <Icon name={look.shape} />
      <span>{look.word}</span>
    </span>
  );
}
