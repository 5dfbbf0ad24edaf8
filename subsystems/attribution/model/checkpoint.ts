import * as z from "zod";

/** What a checkpoint says: at this time, the record with this sequence number had this hash. */
export const checkpointSchema = z.object({
  sequence: z.int().min(1),
  hash: z.string().regex(/^[0-9a-f]{64}$/),
  at: z.iso.datetime(),
});
export type Checkpoint = z.infer<typeof checkpointSchema>;

/** `token` is the checkpoint as a compact JWS. */
export interface SignedCheckpoint extends Checkpoint {
  key_id: string;
  token: string;
}

/** A checkpoint by an unknown key proves nothing, either way. One that fails under a known key was altered. */
export type OpenCheckpoint = (token: string) => Promise<Checkpoint | "unknown_key" | "invalid">;

/** Finds the tokens in whatever they were kept in: a line of the log, a command's output, a note. */
export function tokensIn(text: string): string[] {
  return [...new Set(text.match(/(?<![\w-])eyJ[\w-]+\.eyJ[\w-]+\.[\w-]+/g))];
}
