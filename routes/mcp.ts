import { mcpIsOn } from "@/app/areas/mcp.ts";
import { define } from "@/app/define.ts";
import { readJsonObject } from "@/app/http/body.ts";
import { problem } from "@/app/http/problem.ts";
import { Refusal, refuse } from "@/kernel/result.ts";

export const handler = define.handlers({
  async POST(ctx) {
    const { req, state } = ctx;
    if (!mcpIsOn(state.system)) return problem(refuse("not_found"));
    if (state.call.channel !== "mcp") return problem(refuse("unauthenticated"));
    // The protocol asks for this check even of bearer requests.
    if ((req.headers.get("origin") ?? state.system.settings.origin) !== state.system.settings.origin) {
      return problem(refuse("wrong_origin"));
    }
    const body = await readJsonObject(ctx);
    if (body instanceof Refusal) return problem(body);
    return (await import("@/app/mcp/server.ts")).answerMcp(state, req, body);
  },
});
