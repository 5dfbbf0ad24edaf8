import { type ComponentChildren, h } from "preact";
import { type Chain, HttpError, type RequestContext, type Step } from "./context.ts";
import { type HandlerFn, METHODS, page, type PageComponent, type PageResponse } from "./define.ts";
import { renderDocument } from "./islands.ts";
import type { RouteModule } from "./manifest.ts";

type Page = PageComponent<unknown, unknown>;

/** A route module, with the layouts and `_app.tsx` around its page, innermost first. */
export interface View {
  module: RouteModule;
  wrappers: RouteModule[];
}

async function render(view: View, ctx: RequestContext, result: PageResponse<unknown>): Promise<Response> {
  if (!view.module.default) throw new TypeError(`${ctx.path} returned data but has no page`);
  const { req, url, params, state, info, error } = ctx;
  let content: ComponentChildren = null;
  for (const module of [view.module, ...view.wrappers]) {
    const inner: ComponentChildren = content;
    const props = { req, url, params, state, info, error, data: result.data, Component: () => inner };
    content = h(module.default as Page, props);
  }
  const headers = new Headers(result.headers);
  headers.set("content-type", "text/html; charset=utf-8");
  const status = result.status ?? (error === null ? 200 : statusOf(error));
  return new Response(await renderDocument(content, ctx.site), { status, headers });
}

function statusOf(error: unknown): number {
  return error instanceof HttpError ? error.status : 500;
}

export function handlerFor(
  { handler, handlers }: RouteModule,
  method: string,
): HandlerFn<unknown, unknown> | undefined {
  const given = handler ?? handlers;
  if (typeof given === "function") return given;
  const named = METHODS.find((known) => known === method);
  return (named && given?.[named]) ?? (method === "HEAD" ? given?.GET : undefined);
}

function toStep(view: View, handler: HandlerFn<unknown, unknown>): Step {
  // A route with no page can only answer with a Response, so nothing need stand between it and the chain.
  if (!view.module.default) return handler as Step;
  return async (ctx) => {
    const result = await handler(ctx);
    return result instanceof Response ? result : render(view, ctx, result);
  };
}

/** The last step of a route's chain: its handler for the request's method, or 405. */
export function answerRoute(view: View, recover: Chain["recover"]): Step {
  const steps = new Map<string, Step>();
  for (const method of METHODS) {
    const showsPage = view.module.default && (method === "GET" || method === "HEAD");
    const handler = handlerFor(view.module, method) ?? (showsPage ? () => page() : undefined);
    if (handler) steps.set(method, toStep(view, handler));
  }
  const allow = [...steps.keys()].join(", ");
  const refuse: Step = async (ctx) => {
    const refusal = await recover(ctx, new HttpError(405, "Method Not Allowed"));
    const response = new Response(refusal.body, refusal);
    response.headers.set("allow", allow);
    return response;
  };
  return (ctx) => (steps.get(ctx.req.method) ?? refuse)(ctx);
}

function plainError(error: unknown): Response {
  const { status, message } = error instanceof HttpError
    ? error
    : new HttpError(500, "Internal Server Error");
  return new Response(message, { status });
}

/** Answers an error through `_error.tsx`. A fault that no handler of it receives is logged, never shown. */
export function answerError(view: View | undefined): Chain["recover"] {
  return async (ctx, error) => {
    ctx.error = error ?? new Error("Nothing was thrown");
    const handler = view && handlerFor(view.module, ctx.req.method);
    if (!handler && !(error instanceof HttpError)) console.error(error);
    if (!view || !(handler || view.module.default)) return plainError(error);
    try {
      return await toStep(view, handler ?? (() => page()))(ctx);
    } catch (failure) {
      console.error(failure);
      return plainError(failure);
    }
  };
}
