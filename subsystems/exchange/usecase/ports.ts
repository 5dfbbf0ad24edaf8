import type { Db } from "@/kernel/ports.ts";
import type { Instant } from "@/kernel/time.ts";
import type { Cells } from "../model/exported.ts";
import type { PersonRow, ReadRow } from "../model/formats.ts";
import type { Directory } from "../model/people_rules.ts";
import type { Writes } from "../model/plan.ts";
import type { AccountState } from "../model/state.ts";

/** A file that is wholly at hand, so that reading it never waits for a client. */
export interface LocalFile {
  size: number;
  stream(): ReadableStream<Uint8Array>;
}

/** Rows in the order of the file. A batch with a `fault` is the last: the file cannot be read past it. */
export interface RowBatch {
  rows: string[][];
  bytesRead: number;
  /** The batch's last row is the file's, and no line break follows it. */
  endsOpen?: boolean;
  fault?: { cause: string; inNextRow: boolean };
}

export interface Csv {
  /** Splits by the separator under which `score` likes the first rows best. */
  read(file: LocalFile, firstRows: number, score: (rows: string[][]) => number): AsyncIterable<RowBatch>;
  file(header: string[]): string;
  lines(rows: Cells[]): string;
}

export type StagedRow = ReadRow & { account: string };

/** Holds one file's rows for the length of a transaction. */
export interface Stage {
  open(transaction: Db): Promise<void>;
  add(transaction: Db, rows: StagedRow[]): Promise<void>;
  /** Locks every account that the rows name, in id order. */
  lockAccounts(transaction: Db): Promise<void>;
  /** Rows that give an email another name than an earlier row does. */
  conflictingNames(transaction: Db, most: number): Promise<{ row: number; earlier: number }[]>;
  /** The rows in order of account, then of row. */
  batches(transaction: Db, size: number): AsyncIterable<StagedRow[]>;
}

export interface ListedPerson {
  id: string;
  account: string;
  email: string;
  role: string;
  name: string | null;
  suspended: boolean;
}

export interface Records {
  accounts(db: Db, externalIds: string[]): Promise<AccountState[]>;
  /** In id order. */
  accountsAfter(db: Db, after: string | undefined, count: number): Promise<AccountState[]>;
  directory(db: Db, rows: PersonRow[]): Promise<Directory>;
  /** In order of organization, then of person; `after` is such a pair. */
  people(
    db: Db,
    organizationIds: string[],
    after: readonly [string, string],
    count: number,
  ): Promise<(ListedPerson & { organization_id: string })[]>;
  /** The caller holds the locks of all the accounts that the writes change. */
  write(transaction: Db, writes: Writes, now: Instant): Promise<void>;
  /** After many new rows, so that the next requests are planned for the tables as they now are. */
  refreshStatistics(transaction: Db): Promise<void>;
}

/** Row locks cannot cover an account or a person that does not exist yet. These do, until the commit. */
export interface Turns {
  /** Waits for other imports and for the API's writes, and keeps both out. */
  forImport(transaction: Db): Promise<void>;
  /** Takes the names in the order given, then the account's own lock. False, at once, while an import runs. */
  forOneAccount(transaction: Db, names: string[], externalId: string): Promise<boolean>;
}

export interface Remembered {
  request_hash: string;
  answer: unknown;
}

export interface Answers {
  find(db: Db, principalId: string, key: string): Promise<Remembered | undefined>;
  keep(
    transaction: Db,
    principalId: string,
    key: string,
    remembered: Remembered,
    now: Instant,
  ): Promise<void>;
}

export interface Ports {
  csv: Csv;
  stage: Stage;
  records: Records;
  turns: Turns;
  answers: Answers;
}
