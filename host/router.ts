import { TrieRouter } from "hono/router/trie-router";
import { tryDecodeURIComponent } from "hono/utils/url";
import { answerError, answerRoute, type View } from "./answer.ts";
import { type Chain, HttpError, type Step } from "./context.ts";
import type { RouteModule } from "./manifest.ts";

type Modules = Map<string, RouteModule>;
export type Router = (path: string) => [chain: Chain, params: Record<string, string>];

/** How many paths with parameters are remembered, since a search of the trie allocates far more than a look-up. */
const RECENT_PATHS = 256;

const isGroup = (segment: string): boolean => segment.startsWith("(");

/** `a/b/c` lies in the folders "", "a/" and "a/b/". */
function foldersOf(name: string): string[] {
  return name.split("/").map((_, depth, segments) => segments.slice(0, depth).map((s) => `${s}/`).join(""));
}

export function patternOf(name: string): string {
  const segments = name.replace(/(^|\/)index$/, "").split("/").filter((part) => part && !isGroup(part));
  return "/" + segments.join("/").replace(/\[\.\.\.(\w+)\]/g, ":$1{.+}").replace(/\[(\w+)\]/g, ":$1");
}

/** Sorts patterns so that, segment by segment, a fixed name precedes a parameter, and that a rest. */
function rankOf(pattern: string): string {
  const rank = (part: string): number => part === "*" ? 3 : part.endsWith("}") ? 2 : part[0] === ":" ? 1 : 0;
  return pattern.split("/").map(rank).join("");
}

function viewOf(modules: Modules, name: string): View {
  const module = modules.get(name)!;
  const wrappers: RouteModule[] = [];
  for (const folder of foldersOf(name).reverse()) {
    if ((wrappers.at(-1) ?? module).config?.skipInheritedLayouts) break;
    if (modules.has(`${folder}_layout`)) wrappers.push(modules.get(`${folder}_layout`)!);
  }
  const bare = [module, ...wrappers].some(({ config }) => config?.skipAppWrapper);
  if (!bare && modules.has("_app")) wrappers.push(modules.get("_app")!);
  return { module, wrappers };
}

/** The chain for a route, or, for a name that is none, the chain that answers 404 in its folder. */
function chainOf(modules: Modules, name: string, outer: Step[]): Chain {
  const folders = foldersOf(name);
  const middleware = folders.flatMap((folder) => {
    const module = modules.get(`${folder}_middleware`);
    if (!module) return [];
    const exported = module.default ?? module.handler ?? module.handlers;
    if (!exported) throw new Error(`routes/${folder}_middleware exports no middleware`);
    return exported as Step | Step[];
  });
  const errorPage = folders.map((folder) => `${folder}_error`).findLast((name) => modules.has(name));
  const recover = answerError(errorPage ? viewOf(modules, errorPage) : undefined);
  const last: Step = modules.has(name)
    ? answerRoute(viewOf(modules, name), recover)
    : (ctx) => recover(ctx, new HttpError(404, "Not Found"));
  return {
    route: modules.has(name) ? patternOf(name) : null,
    steps: [...outer, ...middleware, last],
    recover,
  };
}

/** Composes every route's chain once. A path with no parameter is then one map look-up. */
export function createRouter(routes: Record<string, RouteModule>, outer: Step[]): Router {
  const modules: Modules = new Map(
    Object.entries(routes).map(([file, m]) => [file.replace(/\.tsx?$/, ""), m]),
  );
  const chains = new Map<string, Chain>();
  const claimed = new Map<string, string>();
  for (const file of Object.keys(routes)) {
    const name = file.replace(/\.tsx?$/, "");
    const folder = foldersOf(name).at(-1)!;
    if (name.startsWith(`${folder}_`)) {
      if (!folder.split("/").some(isGroup)) {
        chains.set(patternOf(`${folder}*`), chainOf(modules, folder, outer));
      }
      continue;
    }
    const shape = patternOf(name).replace(/:\w+/g, ":");
    if (claimed.has(shape)) {
      throw new Error(`routes/${claimed.get(shape)} and routes/${file} have one address`);
    }
    claimed.set(shape, file);
    chains.set(patternOf(name), chainOf(modules, name, outer));
  }

  const fixed = new Map([...chains].filter(([pattern]) => !/[:*]/.test(pattern)));
  const trie = new TrieRouter<Chain>();
  const patterns = [...chains.keys()].filter((pattern) => !fixed.has(pattern));
  const order = (pattern: string): string => `${pattern.endsWith("*") ? 1 : 0}${rankOf(pattern)}`;
  patterns.sort((a, b) => Number(order(a) > order(b)) - Number(order(a) < order(b)));
  for (const pattern of patterns) trie.add("ALL", pattern, chains.get(pattern)!);
  const missing = chainOf(modules, "", outer);

  const search: Router = (path) => {
    const [chain, found] = trie.match("ALL", path)[0][0] ?? [missing, {}];
    const params: Record<string, string> = {};
    for (const name in found) params[name] = tryDecodeURIComponent(found[name] as string);
    return [chain, params];
  };

  let recent = new Map<string, ReturnType<Router>>();
  return (path) => {
    const exact = fixed.get(path);
    if (exact) return [exact, {}];
    let match = recent.get(path);
    if (!match) {
      if (recent.size >= RECENT_PATHS) recent = new Map();
      recent.set(path, match = search(path));
    }
    return [match[0], { ...match[1] }];
  };
}
