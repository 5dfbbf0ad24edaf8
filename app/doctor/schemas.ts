import * as z from "zod";
import { casesSchema } from "@/subsystems/authorization/mod.ts";
import { configFrom } from "@/subsystems/policy/mod.ts";
import { AREAS } from "../areas/mod.ts";

/**
 * The JSON Schema of each file of a config folder, by file name. Draft 7 is what editors understand best. It covers one
 * file's shape; references between entries are for `cli doctor` to check.
 */
export function configSchemas(): Record<string, object> {
  const sections = AREAS.flatMap((area) => area.sections ?? []);
  const files = [...sections, { file: "policy_cases.yaml", schema: () => casesSchema }];
  return Object.fromEntries(files.map(({ file, schema }) => [
    file.replace(/\.yaml$/, ".schema.json"),
    {
      title: `Countersign ${file}`,
      ...z.toJSONSchema(schema(configFrom({})), { io: "input", target: "draft-7" }),
    },
  ]));
}
