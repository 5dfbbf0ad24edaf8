import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument, visit } from "yaml";
import type * as z from "zod";
import { LIMITS } from "./limits.ts";
import { oncePer } from "./once_per.ts";

/** One immutable version of the `config/` folder, with the policy set that is active beside it. */
export interface Config {
  version: string;
  policy_version: string;
  /** The text of each file, by name. */
  files: Readonly<Record<string, string>>;
}

export interface Mistake {
  file: string;
  line: number;
  cause: string;
}

export class ConfigError extends Error {
  override name = "ConfigError";
  constructor(readonly mistakes: Mistake[]) {
    super(mistakes.map(({ file, line, cause }) => `${file}:${line}: ${cause}`).join("\n"));
  }
}

/** Gives one file's validated content, or throws a `ConfigError`. */
export type Section<Content> = ((config: Config) => Content) & {
  file: string;
  schema(config: Config): z.ZodType<Content>;
};

/** Declares a file of `config/`. The schema may consult other sections. Each version is parsed once. */
export function section<Content>(
  file: string,
  schema: (config: Config) => z.ZodType<Content>,
): Section<Content> {
  const contentOf = oncePer((config: Config) => parseYaml(file, config.files[file] ?? "", schema(config)));
  return Object.assign(contentOf, { file, schema });
}

/** The parser's cost follows these, and not the length: each can be a node or an error of a kilobyte or two. */
const YAML_MARKS = /[\r\n\-?:,[\]{}#&*!|>'"%@`\\]/g;
const MOST_MISTAKES = 200;
const MOST_STEPS = 100;

/** Reads YAML that a person wrote. Mistakes are reported with their lines. */
export function parseYaml<Content>(file: string, text: string, schema: z.ZodType<Content>): Content {
  const lineCounter = new LineCounter();
  const at = (offset: number, cause: string): Mistake => ({
    file,
    line: Math.max(1, lineCounter.linePos(offset).line),
    cause,
  });
  if (text.length > LIMITS.config_file_characters) {
    throw new ConfigError([at(0, `the file is longer than ${LIMITS.config_file_characters} characters`)]);
  }
  if (!text.matchAll(YAML_MARKS).drop(LIMITS.yaml_marks).next().done) {
    throw new ConfigError([at(0, `the file has more than ${LIMITS.yaml_marks} lines and punctuation marks`)]);
  }
  // The parser's own search for repeated keys takes quadratic time.
  const options = { lineCounter, prettyErrors: false, uniqueKeys: false };
  const document = parseDocument(text.replace(/\r(?!\n)/g, "\n"), options);
  // What a file in another encoding decodes to. A policy that compared such text would never match.
  const lost = text.indexOf("\uFFFD");
  if (lost >= 0) {
    throw new ConfigError([at(lost, "this is not text in UTF-8; save the file in that encoding")]);
  }
  if (document.errors.length) {
    throw new ConfigError(document.errors.slice(0, 20).map((error) => at(error.pos[0], error.message)));
  }
  const flaw = firstFlaw(document);
  if (flaw) throw new ConfigError([at(...flaw)]);
  let content: unknown;
  try {
    content = document.toJS({ maxAliasCount: LIMITS.yaml_aliases });
  } catch (error) {
    throw new ConfigError([at(0, (error as Error).message)]);
  }
  const result = schema.safeParse(content ?? {}, {
    error: (issue) =>
      issue.code === "invalid_type" && (issue.input ?? null) === null ? "the value is missing" : undefined,
  });
  if (result.success) return result.data;
  throw new ConfigError(
    result.error.issues.slice(0, MOST_MISTAKES).map((issue) => {
      const path = issue.code === "unrecognized_keys"
        ? [...issue.path, ...issue.keys.slice(0, 1)]
        : issue.path;
      const cause = issue.code === "invalid_key" ? issue.issues[0]!.message : issue.message;
      return at(offsetOf(document, path), path.length ? `${path.join(".")}: ${cause}` : cause);
    }),
  );
}

/** What YAML allows and a file here may not hold, with where it starts. */
function firstFlaw(document: Document): [offset: number, cause: string] | undefined {
  let flaw: [number, string] | undefined;
  visit(document, {
    Node(_key, node, path): symbol | undefined {
      const keys = new Set<string>();
      const repeated = isMap(node) &&
        node.items.map(({ key }) => key).filter(isScalar).find(({ value }) =>
          keys.size === keys.add(String(value)).size
        );
      const start = (repeated || node).range![0];
      if (repeated) flaw = [start, "Map keys must be unique"];
      // YAML would take the `!` of `!change.upgrade` for a tag and drop it, turning the expression into its opposite.
      else if (node.tag) flaw = [start, "text that starts with ! must be in quotes"];
      else if (path.length > MOST_STEPS) flaw = [start, "this is nested too deeply"];
      return flaw && visit.BREAK;
    },
  });
  return flaw;
}

/** Where the path's last step is written or, if it is missing, its nearest parent. */
function offsetOf(document: Document, path: readonly PropertyKey[]): number {
  if (path.length === 0) return 0;
  const parentPath = path.slice(0, -1);
  const parent = document.getIn(parentPath, true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
    : document.getIn(path, true);
  return isNode(node) && node.range ? node.range[0] : offsetOf(document, parentPath);
}

/** An entry of a section's map by a key that a caller typed: `constructor` finds nothing. */
export function entryOf<Entry>(entries: Readonly<Record<string, Entry>>, key: string): Entry | undefined {
  return Object.hasOwn(entries, key) ? entries[key] : undefined;
}
