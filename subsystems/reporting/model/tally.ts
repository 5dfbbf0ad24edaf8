export interface Tally {
  label: string;
  total: number;
}

export const MOST_GROUPS = 10;

/** One of at most `MOST_GROUPS` totals, the largest first. Only the last can have `merged` more than one key. */
export interface Group {
  key: string;
  merged: number;
  total: number;
}

export function labelled(groups: Group[], nameOf: (key: string) => string = (key) => key): Tally[] {
  return groups.map(({ key, merged, total }) => ({
    label: merged > 1 ? `${merged} others` : nameOf(key),
    total,
  }));
}
