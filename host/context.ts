import type { PublicFiles } from "./assets.ts";

/** Thrown by a handler, page or middleware to answer with `status` through the nearest `_error.tsx`. */
export class HttpError extends Error {
  override readonly name = "HttpError";

  constructor(readonly status: number, message?: string, options?: ErrorOptions) {
    super(message, options);
  }
}

export interface Context<State> {
  readonly req: Request;
  readonly url: URL;
  readonly params: Record<string, string>;
  /** The pattern that matched, such as `/cases/:id`, or null if no route did. */
  readonly route: string | null;
  readonly state: State;
  readonly info: Deno.ServeHandlerInfo;
  /** What was thrown, inside `_error.tsx`; otherwise null. */
  error: unknown;
  next(): Promise<Response>;
  redirect(location: string, status?: number): Response;
}

export type Middleware<State> = (ctx: Context<State>) => Response | Promise<Response>;

export type Step = (ctx: RequestContext) => Response | Promise<Response>;

/** All that happens to a request on one route, put together once. `recover` never rejects. */
export interface Chain {
  route: string | null;
  steps: Step[];
  recover(ctx: RequestContext, error: unknown): Promise<Response>;
}

export class RequestContext implements Context<unknown> {
  readonly state = {};
  error: unknown = null;
  #url?: URL;
  #position = 0;

  constructor(
    readonly req: Request,
    readonly info: Deno.ServeHandlerInfo,
    readonly path: string,
    readonly params: Record<string, string>,
    readonly site: PublicFiles,
    private readonly chain: Chain,
  ) {}

  /** Parsed on first use, because that costs more than routing does. */
  get url(): URL {
    return this.#url ??= new URL(this.req.url);
  }

  get route(): string | null {
    return this.chain.route;
  }

  /** An error becomes a response where it was thrown, so every outer middleware can add its headers. */
  readonly next = async (): Promise<Response> => {
    try {
      return await this.chain.steps[this.#position++]!(this);
    } catch (error) {
      return this.chain.recover(this, error);
    }
  };

  /** A location that starts with a slash stays a path: browsers would read `//x` and `/\x` as a host. */
  redirect(location: string, status = 302): Response {
    return new Response(null, { status, headers: { location: location.replace(/^\/[/\\\s]+/, "/") } });
  }
}
