import type { ComponentChildren, VNode } from "preact";
import { withTimes } from "./Time.tsx";
import type { Tone } from "./tone.ts";

interface NoticeProps {
  tone?: Tone;
  title?: ComponentChildren;
  reasons?: readonly (string | { message: string })[];
  children?: ComponentChildren;
}

const MARKS: Record<Tone, string> = {
  neutral: "M8 7.5V11M8 5v.01",
  info: "M8 7.5V11M8 5v.01",
  success: "m5.25 8.25 2 2 3.5-4.25",
  warning: "M8 4.75v3.75M8 11v.01",
  danger: "m5.75 5.75 4.5 4.5m0-4.5-4.5 4.5",
};

/** A screen reader announces a notice that appears: at once if it is a danger, otherwise when idle. */
export function Notice({ tone = "info", title, reasons = [], children }: NoticeProps): VNode {
  const messages = reasons.map((reason) => withTimes(typeof reason === "string" ? reason : reason.message));
  return (
    <div class={`notice ${tone}`} role={tone === "danger" ? "alert" : "status"}>
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <circle cx="8" cy="8" r="7" />
        <path d={MARKS[tone]} />
      </svg>
      <div>
        {title && <strong>{title}</strong>}
        {messages.length === 1 && <p>{messages[0]}</p>}
        {messages.length > 1 && <ul>{messages.map((message, index) => <li key={index}>{message}</li>)}</ul>}
        {children && <div>{children}</div>}
      </div>
    </div>
  );
}
