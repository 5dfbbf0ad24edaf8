/** Reading a settings document, which must stay right however long ago it was pulled. */
import type { Settings, SettingsDocument } from "./protocol.ts";

/** The tenant's settings under the mailbox's own; null if the mailbox is gone or may not be used. */
export function mailboxSettings(document: SettingsDocument, mailboxId: string): Settings | null {
  const mailbox = document.mailboxes.find(({ id }) => id === mailboxId);
  return mailbox?.usable ? { ...document.settings, ...mailbox.settings } : null;
}

/** A feature ends at its `until` whether or not the centre can be reached. */
export function isEntitledAt({ entitlements }: SettingsDocument, feature: string, now: number): boolean {
  if (!Object.hasOwn(entitlements, feature)) return false;
  const { until } = entitlements[feature]!;
  return until === null || now < Date.parse(until);
}

/** Infinity if it is unlimited, and 0 if the feature is unmetered or not held. */
export function quotaAt(
  { entitlements, quota_changes }: SettingsDocument,
  feature: string,
  now: number,
): number {
  const latest = quota_changes.findLast((change) =>
    change.feature === feature && Date.parse(change.at) <= now
  );
  const quota = (latest ?? entitlements[feature])?.quota ?? 0;
  return quota === "unlimited" ? Infinity : quota;
}
