import {
  type EntitlementList,
  type Entitlements,
  type Source,
  sourceName,
} from "@/subsystems/entitlement/mod.ts";
import { type Catalogue, nameIn } from "@/subsystems/product/mod.ts";
import type { Explanation } from "@/subsystems/support/mod.ts";
import type { Cell, View } from "./view.ts";

export function entitlementsView(catalogue: Catalogue, { entitlements, reasons }: EntitlementList): View {
  if (Object.keys(entitlements).length) {
    return { title: "Entitlements", table: table(catalogue, entitlements) };
  }
  return { title: "Entitled to nothing", tone: "warn", lines: reasons.map(({ message }) => message) };
}

export function explanationView(catalogue: Catalogue, title: string, explained: Explanation): View {
  const { allowed, feature, entitlement, reasons, remedies } = explained;
  return {
    title,
    tone: allowed ? "good" : "warn",
    lines: [...reasons, ...remedies].map(({ message }) => message),
    table: allowed && entitlement ? table(catalogue, { [feature]: entitlement }) : undefined,
  };
}

function table(catalogue: Catalogue, entitlements: Entitlements): View["table"] {
  const rows = Object.entries(entitlements).map(([feature, { quota, until, sources }]): Cell[] => [
    nameIn(catalogue.features, feature),
    quota === null ? "Included" : quota === "unlimited" ? "Unlimited" : String(quota),
    sources.map((source) => sourceInWords(catalogue, source, sources.length > 1)).join(", "),
    until ? { instant: until } : "No end",
  ]);
  return { columns: ["Feature", "Amount", "From", "Until"], rows };
}

function sourceInWords(catalogue: Catalogue, source: Source, withAmount: boolean): string {
  const name = sourceName(catalogue, source);
  return withAmount && source.quota !== null ? `${name} (${source.quota})` : name;
}
