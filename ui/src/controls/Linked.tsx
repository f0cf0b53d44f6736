import { useMemo } from "preact/hooks";
import { WebLink } from "./Button";
import { splitLinks } from "./links";

/** Text from outside, in which only web addresses do anything. */
export function Linked({ text }: { text: string }) {
  const pieces = useMemo(() => splitLinks(text), [text]);
  return pieces.map((piece, place) =>
    place % 2 ? (
      <WebLink key={place} url={piece}>
        {piece}
      </WebLink>
    ) : (
      piece
    ),
  );
}
