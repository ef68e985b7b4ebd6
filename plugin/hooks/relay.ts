// The relay's hands: only a mod can clear a session and start a turn. `clear-resume relay` makes every decision.
import type { EngineInterface, PluginOptions, Register } from "claude-code";

// `clear-resume install` replaces this literal, double quotes included, with the path of the binary.
const BINARY = "${CLAUDE_PLUGIN_ROOT}/scripts/clear-resume";

/** What `clear-resume relay` prints. */
interface Orders {
  /** The status line; absent while the relay is off. */
  status?: string;
  /** A line for the user. */
  say?: string;
  /** Clear, then submit this. */
  prompt?: string;
}

/** Asks the binary what to do and updates the status line. Without a binary the relay is off. */
async function ask($: EngineInterface, options: PluginOptions, ...args: string[]): Promise<Orders> {
  const binary = BINARY.replace("${CLAUDE_PLUGIN_ROOT}", () => $.plugin.root);
  const env = { CLAUDE_PLUGIN_OPTION_RELAY: String(options.relay ?? "") };
  const ran = await $.process.run([binary, "relay", ...args], { env }).catch(() => undefined);
  const orders = JSON.parse(ran?.stdout || "{}") as Orders;
  $.ui.status(orders.status);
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

export const register: Register = (on, options) => {
  on("session.start", async ($, e, next) => {
    await $.command.register({
      name: "relay",
      description: "Show or set how often this window clears and continues by itself",
      argumentHint: "[off|on|unlimited|N]",
      immediate: true,
    });
    await ask($, options, "count");
    return next(e);
  });

  on("command.run", { command: "relay" }, async ($, e) => {
    const { say } = await ask($, options, "count", "--", e.args);
    return { text: say ?? "The relay needs the clear-resume binary, which could not be run." };
  });

  on("turn.complete", async ($, e, next) => {
    const result = await next(e);
    if (e.agentId !== undefined) return result;
    const { say, prompt } = await ask($, options, e.reason === "answer" ? "answered" : "cut-short");
    if (say !== undefined) $.ui.log(say);
    // A timer, because the turn is still waiting for this hook.
    if (prompt !== undefined) $.clock.after(0, () => void clearAndContinue($, prompt));
    return result;
  });
};
