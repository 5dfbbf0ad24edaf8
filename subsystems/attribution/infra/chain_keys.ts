import { CompactSign, compactVerify, createLocalJWKSet, errors, exportJWK, importPKCS8 } from "jose";
import * as z from "zod";
import type { Key, Keys } from "@/kernel/secrets.ts";
import { checkpointSchema, type OpenCheckpoint } from "../model/checkpoint.ts";
import type { ChainKeys } from "../usecase/ports.ts";

const ALGORITHM = "EdDSA";
const TYPE = "countersign-checkpoint";

/** What precedes an Ed25519 seed in PKCS #8 (RFC 8410). */
const PKCS8_PREFIX = Uint8Array.fromHex("302e020100300506032b657004220420");

/** A JSON Web Key Set. */
export const publicKeysSchema = z.object({
  keys: z.array(z.object({
    kty: z.literal("OKP"),
    crv: z.literal("Ed25519"),
    kid: z.string(),
    x: z.base64url().length(43),
    alg: z.literal(ALGORITHM).default(ALGORITHM),
    use: z.literal("sig").default("sig"),
  })).min(1),
});
export type PublicKeys = z.infer<typeof publicKeysSchema>;

function privateKey({ bytes }: Key): Promise<CryptoKey> {
  const body = new Uint8Array([...PKCS8_PREFIX, ...bytes]).toBase64();
  const pem = `-----BEGIN PRIVATE KEY-----\n${body}\n-----END PRIVATE KEY-----`;
  return importPKCS8(pem, ALGORITHM, { extractable: true });
}

/** The schema keeps the public members alone. */
export async function publicKeysOf(seeds: Keys): Promise<PublicKeys> {
  const jwks = seeds.map(async (seed) => ({ ...await exportJWK(await privateKey(seed)), kid: seed.id }));
  return publicKeysSchema.parse({ keys: await Promise.all(jwks) });
}

export function checkpointOpener({ keys }: PublicKeys): OpenCheckpoint {
  // Key sets that were saved at different times can be joined, and then repeat a key.
  const keySet = createLocalJWKSet({ keys: [...new Map(keys.map((key) => [key.kid, key])).values()] });
  return async (token) => {
    try {
      const { payload, protectedHeader } = await compactVerify(token, keySet, { algorithms: [ALGORITHM] });
      if (protectedHeader.typ !== TYPE) return "invalid";
      return checkpointSchema.parse(JSON.parse(new TextDecoder().decode(payload)));
    } catch (error) {
      if (!(error instanceof errors.JOSEError)) throw error;
      return error instanceof errors.JWKSNoMatchingKey ? "unknown_key" : "invalid";
    }
  };
}

export function chainKeys(mac: Keys, seeds: Keys): ChainKeys {
  const [newest, ...older] = seeds;
  let opener: Promise<OpenCheckpoint> | undefined;
  return {
    mac,
    signingIds: [newest.id, ...older.map(({ id }) => id)],
    async sign({ sequence, hash, at }) {
      const token = await new CompactSign(new TextEncoder().encode(JSON.stringify({ sequence, hash, at })))
        .setProtectedHeader({ alg: ALGORITHM, typ: TYPE, kid: newest.id })
        .sign(await privateKey(newest));
      return { sequence, hash, at, key_id: newest.id, token };
    },
    open: async (token) => (await (opener ??= publicKeysOf(seeds).then(checkpointOpener)))(token),
  };
}
