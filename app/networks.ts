import { BlockList, isIP, isIPv6 } from "node:net";
import * as z from "zod";

export function familyOf(address: string): "ipv4" | "ipv6" {
  return isIPv6(address) ? "ipv6" : "ipv4";
}

/** A setting that lists IP addresses and ranges. */
export const networksSchema: z.ZodType<BlockList> = z.string().default("").transform((text, context) => {
  const networks = new BlockList();
  for (const range of text.split(",").map((item) => item.trim()).filter(Boolean)) {
    const [, address = "", bits] = /^([^/]+)(?:\/(\d+))?$/.exec(range) ?? [];
    const width = isIPv6(address) ? 128 : 32;
    if (isIP(address) && Number(bits ?? width) <= width) {
      networks.addSubnet(address, Number(bits ?? width), familyOf(address));
    } else context.addIssue("expected IP addresses or ranges such as 10.0.0.0/8, separated by commas");
  }
  return networks;
});
