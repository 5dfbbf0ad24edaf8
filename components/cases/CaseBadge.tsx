import type { VNode } from "preact";
import type { ListedCase } from "@/subsystems/support/mod.ts";
import { Badge } from "../Badge.tsx";
import { ChangeBadge } from "../changes/ChangeBadge.tsx";

/** An open case in which a change waits shows what it waits for. */
export function CaseBadge({ closed_at, waiting }: Pick<ListedCase, "closed_at" | "waiting">): VNode {
  if (waiting) return <ChangeBadge change={{ status: waiting, reasons: [] }} />;
  return closed_at ? <Badge>Closed</Badge> : <Badge tone="success">Open</Badge>;
}
