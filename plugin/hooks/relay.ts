// The mod: only it can clear a session, start a turn or fork the model. The binary makes every decision.
// Older clients refuse a whole mod that passes `$` to another file, or that hooks an event they lack, such as
// `session.state`. So this is one file, and it reads the state when a timer fires.
import type { EngineInterface, PluginOptions, Register, Timer } from "claude-code";

// `clear-resume install` replaces this literal, double quotes included, with the path of the binary.
const BINARY = "${CLAUDE_PLUGIN_ROOT}/scripts/clear-resume";

/** The orders that the binary prints. Without a binary there are none. */
async function ask<Orders>(
  $: EngineInterface,
  options: PluginOptions,
  args: string[],
  stdin = "",
): Promise<Partial<Orders>> {
  const binary = BINARY.replace("${CLAUDE_PLUGIN_ROOT}", () => $.plugin.root);
  const env = {
    CLAUDE_PLUGIN_OPTION_RELAY: String(options.relay ?? ""),
    CLAUDE_PLUGIN_OPTION_IDLE: String(options.idle ?? ""),
  };
  const ran = await $.process.run([binary, ...args], { env, stdin }).catch(() => undefined);
  return JSON.parse(ran?.stdout || "{}") as Partial<Orders>;
}

/** What `clear-resume idle` prints. */
interface IdleOrders {
  /** Put this to the model in a fork, and report what it writes. */
  fork: string;
  clear: boolean;
  /** A line for the user. */
  say: string;
  /** Report again after this many milliseconds. */
  wait: number;
}

const LIFETIMES = { "5m": 300_000, "1h": 3_600_000 };

/** What the host tells only as it happens. Only a terminal shows its prompt box to a mod. */
const heard = { turnAt: 0, answer: "", hasBox: false };

let timer: Timer | undefined;
let looking = Promise.resolve();

/** Looks come one at a time, so none overtakes a fork. */
function lookAfter($: EngineInterface, options: PluginOptions, milliseconds: number): void {
  timer?.cancel();
  timer = $.clock.after(milliseconds, () => {
    looking = looking
      .then(() => look($, options))
      .catch((error) => $.ui.log(`The idle handover stopped: ${String(error)}`));
  });
}

async function look($: EngineInterface, options: PluginOptions, written?: string): Promise<void> {
  const { turnAt, answer } = heard;
  const report = { now: await $.clock.now(), turn_at: turnAt, answer, written, ...(await observe($)) };
  const { fork, clear, say, wait } = await ask<IdleOrders>($, options, ["idle"], JSON.stringify(report));
  // A turn has begun meanwhile, and brings its own look.
  if (heard.turnAt !== turnAt) return;
  if (clear) await $.command.run({ command: "clear" });
  if (say !== undefined) $.ui.log(say);
  if (wait !== undefined) lookAfter($, options, wait);
  if (fork !== undefined) {
    const reply = await $.model.fork({ prompt: fork }).catch(() => undefined);
    await look($, options, reply?.isAnswered ? reply.text : "");
  }
}

/** Nothing, in a client that lacks one of these calls. */
async function observe($: EngineInterface): Promise<object> {
  try {
    const { context, promptCache: cache } = await $.session.usage();
    return {
      state: (await $.session.info()).state?.status,
      has_draft: heard.hasBox ? (await $.prompt.read()).text !== "" : undefined,
      tokens: context.tokens,
      cache: cache?.expiresAt ? { expires_at: Math.round(cache.expiresAt), lifetime: LIFETIMES[cache.ttl] } : undefined,
    };
  } catch {
    return {};
  }
}

/** What `clear-resume relay` prints. */
interface RelayOrders {
  /** The status line; absent while the relay is off. */
  status: string;
  /** A line for the user. */
  say: string;
  /** Clear, then submit this. */
  prompt: string;
  /** Submit this once the session is free. */
  request: string;
  /** Report each change of this file, through which an editor reaches the window. */
  watch: string;
  /** Whether the idle handover is on. */
  idle: boolean;
}

const WATCH_MS = 1500;

let isIdleOn = false;

/** Asks the binary what to do and updates the status line. Without a binary the relay is off. */
async function tell($: EngineInterface, options: PluginOptions, ...args: string[]): Promise<Partial<RelayOrders>> {
  const orders = await ask<RelayOrders>($, options, ["relay", ...args]);
  $.ui.status(orders.status);
  isIdleOn = orders.idle === true;
  return orders;
}

async function clearAndContinue($: EngineInterface, prompt: string): Promise<void> {
  try {
    await $.command.run({ command: "clear" });
    await $.prompt.submit({ text: prompt, asUser: true });
  } catch (error) {
    $.ui.log(`The relay stopped: ${String(error)}. The handover is saved.`);
  }
}

function listen($: EngineInterface, options: PluginOptions, file: string): void {
  let changedAt: number | undefined;
  const check = async () => {
    const before = changedAt;
    changedAt = (await $.fs.stat(file)).mtimeMs;
    if (changedAt === before) return;
    const wasIdleOn = isIdleOn;
    const { request } = await tell($, options, "changed");
    if (isIdleOn && !wasIdleOn) lookAfter($, options, 0);
    if (request !== undefined) await $.prompt.submit({ text: request, asUser: true });
  };
  $.clock.every(WATCH_MS, () => void check().catch(() => undefined));
}

async function noteTurn($: EngineInterface, options: PluginOptions, answer: string): Promise<void> {
  heard.answer = [...answer].slice(-80).join("");
  heard.turnAt = await $.clock.now();
  if (isIdleOn) lookAfter($, options, 0);
}

export const register: Register = (on, options) => {
  on("session.start", async ($, e, next) => {
    await $.command.register({
      name: "relay",
      description: "Show or set how often this window clears and continues by itself",
      argumentHint: "[off|on|unlimited|N]",
      immediate: true,
    });
    heard.hasBox = e.surface === "terminal";
    const { watch } = await tell($, options, "started");
    if (watch !== undefined) listen($, options, watch);
    return next(e);
  });

  on("command.run", { command: "relay" }, async ($, e) => {
    const { say } = await tell($, options, "count", "--", e.args);
    return { text: say ?? "The relay needs the clear-resume binary, which could not be run." };
  });

  on("turn.start", async ($, e, next) => {
    if (e.agentId === undefined) await noteTurn($, options, "");
    return next(e);
  });

  on("turn.complete", async ($, e, next) => {
    const result = await next(e);
    if (e.agentId !== undefined) return result;
    const { say, prompt } = await tell($, options, e.reason === "answer" ? "answered" : "cut-short");
    await noteTurn($, options, e.answer);
    if (say !== undefined) $.ui.log(say);
    // A timer, because the turn is still waiting for this hook.
    if (prompt !== undefined) $.clock.after(0, () => void clearAndContinue($, prompt));
    return result;
  });
};
