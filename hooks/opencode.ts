// clear-resume's plugin for OpenCode. It passes each event to the program, and the reply to the model.

import { execFile } from "node:child_process";

const [PROGRAM, ...ARGS] = ["clear-resume", "hook", "--client", "opencode"] as const; // Written by clear-resume install

type Fields = Record<string, unknown>;
type Reply = {
  systemMessage?: string;
  stopReason?: string;
  hookSpecificOutput?: { additionalContext?: string; updatedInput?: Fields };
};
type Part = { id?: string; type: string; text?: string; synthetic?: boolean };
type Call = { tool: string; sessionID: string };
type Event = { type: string; properties: { sessionID?: string; info?: { id: string; parentID?: string } } };
type Client = { tui: { showToast(request: { body: { message: string; variant: "info" } }): Promise<unknown> } };
type Session = { source?: "startup" | "resume"; isSubagent?: boolean; window?: number };

export const ClearResume = async ({ directory, client }: { directory: string; client: Client }) => {
  const sessions = new Map<string, Session>();
  /** `source` is set until the session's start has been sent. */
  const session = (id: string): Session => {
    const known = sessions.get(id) ?? { source: "resume" };
    sessions.set(id, known);
    return known;
  };

  /** A failure is no reply, so that the session never notices one. */
  const send = (name: string, id: string, fields: Fields = {}) =>
    new Promise<Reply>((resolve) => {
      const { isSubagent, window } = session(id);
      const about = { agent_id: isSubagent ? id : null, context_window: { context_window_size: window } };
      const child = execFile(PROGRAM, ARGS, { timeout: 20_000 }, (error, out) =>
        resolve(error || !out.startsWith("{") ? {} : JSON.parse(out)),
      );
      child.stdin?.on("error", () => {});
      child.stdin?.end(JSON.stringify({ hook_event_name: name, session_id: id, cwd: directory, ...about, ...fields }));
    });

  const say = async (name: string, id: string, fields?: Fields) => {
    const reply = await send(name, id, fields);
    const message = reply.systemMessage ?? reply.stopReason;
    if (message) client.tui.showToast({ body: { message, variant: "info" } }).catch(() => {});
    return reply.hookSpecificOutput?.additionalContext ?? reply.stopReason ?? "";
  };

  return {
    event: async ({ event: { type, properties } }: { event: Event }) => {
      const { info, sessionID } = properties;
      if (type === "session.created" && info) sessions.set(info.id, { source: "startup", isSubagent: !!info.parentID });
      if (type === "session.compacted" && sessionID) await send("PostCompact", sessionID);
      if (type === "session.error" && sessionID) await send("StopFailure", sessionID);
    },

    "chat.params": async (input: { sessionID: string; model: { limit?: { context?: number } } }) => {
      session(input.sessionID).window = input.model.limit?.context;
    },

    "chat.message": async ({ sessionID }: { sessionID: string }, output: { parts: Part[] }) => {
      const state = session(sessionID);
      const typed = output.parts.find((part) => part.type === "text" && !part.synthetic);
      if (state.isSubagent || !typed) return;
      const start = state.source ? await say("SessionStart", sessionID, { source: state.source }) : "";
      delete state.source;
      // `opencode run` puts quotes around its argument.
      const prompt = typed.text?.replace(/^"(.*)"$/s, "$1");
      const text = `${start}\n${await say("UserPromptSubmit", sessionID, { prompt })}`.trim();
      if (text) output.parts.push({ ...typed, id: `${typed.id}h`, text, synthetic: true });
    },

    "tool.execute.before": async ({ tool, sessionID }: Call, output: { args: Fields }) => {
      if (!tool.startsWith("handover_")) return;
      const reply = await send("PreToolUse", sessionID, { tool_name: tool, tool_input: output.args });
      Object.assign(output.args, reply.hookSpecificOutput?.updatedInput);
    },

    "tool.execute.after": async ({ sessionID }: Call, output: { output?: string; content?: Part[] }) => {
      const text = await say("PostToolUse", sessionID);
      if (text && output.content) output.content.push({ type: "text", text });
      else if (text) output.output = `${output.output ?? ""}\n\n${text}`;
    },
  };
};
