// What a message says: the engine's safe HTML where there is any, and otherwise its plain text.

import "./body.css";
import { useState } from "preact/hooks";
import type { OpenedMessage } from "../api/types";
import { Linked } from "../controls/Linked";
import { Notice } from "../controls/Notice";
import { cutAfter, PART_LENGTH } from "./parts";
import { QUOTE_LABEL, splitQuoted } from "./quotes";
import { Rest } from "./Rest";
import { RichText } from "./RichText";

export function Body({ message }: { message: OpenedMessage }) {
  const { id, html, notice, picturesOnRequest } = message;
  if (html) return <RichText key={id} id={id} html={html} picturesOnRequest={picturesOnRequest} />;
  return (
    <>
      {notice && (
        <div class="body-notice">
          <Notice tone="idle" text={notice} />
        </div>
      )}
      <PlainText message={message} />
    </>
  );
}

function PlainText({ message: { title, content, channel } }: { message: OpenedMessage }) {
  const repeatsTitle = `${content}\n`.startsWith(`${title}\n`);
  const text = repeatsTitle ? content.slice(title.length).trimStart() : content;
  const { own, quoted } = channel === "email" ? splitQuoted(text) : { own: text, quoted: "" };
  return (
    <>
      <Paragraphs text={own} />
      {quoted && (
        <details class="quote-fold">
          <summary>{QUOTE_LABEL}</summary>
          <Paragraphs text={quoted} />
        </details>
      )}
    </>
  );
}

function Paragraphs({ text }: { text: string }) {
  const [shown, setShown] = useState(1);
  const end = cutAfter(text, shown * PART_LENGTH);
  return (
    <>
      <p class="reader-text" dir="auto">
        <Linked text={text.slice(0, end)} />
      </p>
      {end < text.length && <Rest shown={shown} onShow={setShown} />}
    </>
  );
}
