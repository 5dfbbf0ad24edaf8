import * as z from "zod";
import { entryOf } from "@/kernel/config.ts";
import { idSchema, keySchema } from "@/kernel/ids.ts";
import { emailSchema } from "@/kernel/input.ts";
import { Refusal, refuse } from "@/kernel/result.ts";
import { read } from "@/kernel/templates.ts";
import type { UseCase } from "@/kernel/use_case.ts";
import { memberStore, rolesOf } from "@/subsystems/access/mod.ts";
import { loadAccount } from "@/subsystems/entitlement/mod.ts";
import { type Catalogue, catalogueOf, featureOfOperation } from "@/subsystems/product/mod.ts";
import { explainFeatureAt, explainOperation, type Explanation } from "../model/explanation.ts";

export function unknownFeature(catalogue: Catalogue): Refusal {
  return refuse(
    "unknown_feature",
    `There is no such feature. Choose from: ${Object.keys(catalogue.features).join(", ")}.`,
  );
}

export function checkEntitlement(): UseCase<Explanation> {
  return read({
    action: "entitlement.check",
    permission: "accounts.read",
    input: z.strictObject({ account_id: idSchema, feature: keySchema }),
    load: (scope, { account_id }) => loadAccount(scope, account_id),
    answer(scope, { feature }, { account }) {
      const catalogue = catalogueOf(scope.config);
      if (!entryOf(catalogue.features, feature)) return unknownFeature(catalogue);
      scope.note({ details: { feature } });
      return explainFeatureAt(catalogue, account, feature, scope.now);
    },
  });
}

export function explainAccess(): UseCase<Explanation> {
  return read({
    action: "access.explain",
    permission: "accounts.read",
    input: z.strictObject({ account_id: idSchema, email: emailSchema, operation: keySchema }),
    async load(scope, { account_id, email }) {
      const [found, member] = await Promise.all([
        loadAccount(scope, account_id),
        memberStore.find(scope.db, account_id, { email }),
      ]);
      return found instanceof Refusal ? found : { ...found, member };
    },
    answer(scope, { operation }, { account, member }) {
      const catalogue = catalogueOf(scope.config);
      const feature = featureOfOperation(catalogue, operation);
      if (!feature) {
        const known = Object.values(catalogue.features).flatMap(({ operations }) => Object.keys(operations));
        return refuse("unknown_operation", `There is no such operation. Choose from: ${known.join(", ")}.`);
      }
      scope.note({ participants: member ? [member.id] : [], details: { operation } });
      return explainOperation(
        rolesOf(scope.config),
        explainFeatureAt(catalogue, account, feature, scope.now),
        member,
        {
          key: operation,
          words: catalogue.features[feature]!.operations[operation]!,
        },
      );
    },
  });
}
