import { stores } from "./infra/stores.ts";
import { listCommands } from "./usecase/commands.ts";
import { cancelTurns, endOverdue, endTurns } from "./usecase/end_turns.ts";
import { postMessage } from "./usecase/start_turn.ts";
import { isNext, runTurn } from "./usecase/take_turn.ts";
import { followEvents, readEvents, readLatest, watchEvents } from "./usecase/transcript.ts";

export { type CommandHelp, commandListSchema } from "./model/command_line.ts";
export { type ChatEvent, type FrameRefusal, transcriptSchema } from "./model/events.ts";
export type { Field } from "./model/fields.ts";
export type { Cell } from "./model/view.ts";
export { MODEL_CALLS } from "./usecase/allowance.ts";
export type { ModelAccess } from "./usecase/model_turn.ts";
export type { Holder } from "./usecase/running_turn.ts";
export { type Accepted, HOLD_MS } from "./usecase/start_turn.ts";
export { TOOLS } from "./usecase/tools/mod.ts";

export const conversation = {
  events: readEvents(stores),
  latest: readLatest(stores),
  watch: watchEvents(stores),
  follow: followEvents(stores),
  commands: listCommands,
  cancel: cancelTurns(stores),
  /** Takes the day's number of model calls. */
  post: postMessage.bind(null, stores),
};

/** For the instance that runs turns. */
export const turns = {
  hold: stores.turns.hold,
  isNext: isNext.bind(null, stores),
  run: runTurn.bind(null, stores),
  end: endTurns.bind(null, stores),
  endOverdue: endOverdue.bind(null, stores),
};
