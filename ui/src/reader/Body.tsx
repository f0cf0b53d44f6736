// What a message says.

import type { OpenedMessage } from "../api/types";
import { Linked } from "../controls/Linked";

export function Body({ message }: { message: OpenedMessage }) {
  const { title, content } = message;
  const repeatsTitle = `${content}\n`.startsWith(`${title}\n`);
  return (
    <p class="reader-text" dir="auto">
      <Linked text={repeatsTitle ? content.slice(title.length).trimStart() : content} />
    </p>
  );
}
