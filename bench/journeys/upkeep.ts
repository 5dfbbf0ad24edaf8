import { AREAS } from "@/app/areas/mod.ts";
import type { Journey } from "./site.ts";

/** Goes through every tenant. */
const WHOLE_FLEET = "tenant_figures";

const STAGES = AREAS.flatMap((area) => area.stages ?? []);

export const sweep: Journey = async (site) => {
  for (const { name, run } of STAGES.filter(({ name }) => name !== WHOLE_FLEET)) {
    await site.timed(`sweep ${name}`, () => run(site.database.system));
  }
};

export const figures: Journey = async (site) => {
  const { run } = STAGES.find(({ name }) => name === WHOLE_FLEET)!;
  await site.database.sql`update tenant_figures set basis = null`;
  for (const when of ["in a new hour", "with no new points"]) {
    await site.timed(`sweep ${WHOLE_FLEET}, ${when}`, () => run(site.database.system));
  }
};
