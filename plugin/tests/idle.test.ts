// Plays each absence to the mod on a mock clock. A mod's test cannot run a program, so the binary's side is a recording
// that tests/it/idle.rs makes of the real one. The mod must send the same reports at the same times, and obey.
import { expect, type MockClock, mock, test } from "claude-code/testing";
import { RECORDINGS } from "./recordings";

export interface Exchange {
  /** How long the machine slept just before it. */
  slept?: number;
  report: {
    now: number;
    turn_at: number;
    answer: string;
    state?: "busy" | "waiting" | "idle";
    has_draft?: boolean;
    tokens?: number;
    cache?: { expires_at: number; lifetime: number };
    written?: string;
  };
  orders: { fork?: string; clear?: boolean; say?: string; wait?: number };
}

const RAN = { exitCode: 0, stderr: "", isStdoutTruncated: false, isStderrTruncated: false };

for (const [name, exchanges] of Object.entries(RECORDINGS)) {
  test(name, async ($, on) => {
    const [first, last] = [exchanges[0], exchanges.at(-1)] as [Exchange, Exchange];
    const reports: unknown[] = [];
    const did: string[] = [];
    const due = () => exchanges[reports.length] ?? last;
    // Timers stand still while a machine sleeps, and its clock does not.
    const slept = (through: number) => exchanges.slice(0, through).reduce((sum, it) => sum + (it.slept ?? 0), 0);
    const wallClock = () => ({ value: clock.now() + slept(reports.length + 1) });
    const withWallClock = (event: string, hook: never) =>
      on(event as never, event === "clock.now" ? (wallClock as never) : hook);
    const clock: MockClock = mock.clock(withWallClock as typeof on, { now: first.report.turn_at });

    on("session.start", (_, e) => ({ cwd: e.cwd }));
    on("turn.start", (_, e) => ({ turnId: e.turnId }));
    on("turn.complete", () => ({ text: "" }));
    on("command.register", () => ({ value: undefined as never }));
    on("ui.status", () => ({ value: undefined }));
    on("prompt.read", () => ({ value: { text: due().report.has_draft ? "half a th" : "", cursor: 0 } }));
    on("session.info", () => {
      const { state } = due().report;
      return state ? { value: { state: { status: state } } as never } : { deny: "this client has no such call" };
    });
    on("session.usage", () => {
      const { tokens, cache } = due().report;
      const promptCache = cache && { expiresAt: cache.expires_at, ttl: cache.lifetime > 300_000 ? "1h" : "5m" };
      return { value: { context: { tokens }, promptCache } as never };
    });
    on("process.run", (_, e) => {
      if (e.argv[1] !== "idle") return { value: { ...RAN, stdout: '{"idle":true}' } };
      const stdout = JSON.stringify(due().orders);
      reports.push(JSON.parse(e.init?.stdin ?? ""));
      return { value: { ...RAN, stdout } };
    });
    on("model.fork", async () => {
      did.push("fork");
      const { written, turn_at } = due().report;
      if (turn_at !== first.report.turn_at) await $.turn.start({ text: "I am back", turnId: "back" });
      return { value: (written ? { isAnswered: true, text: written } : { isAnswered: false }) as never };
    });
    on("command.run", (_, e) => {
      did.push(e.command);
      return { text: "" };
    });
    on("prompt.submit", (_, e) => {
      did.push("submit");
      return { text: e.text };
    });
    on("ui.log", () => {
      did.push("say");
      return { value: undefined };
    });

    const surface = first.report.has_draft === undefined ? null : "terminal";
    await $.session.start({ cwd: "/", surface, isInteractive: surface !== null });
    const { answer } = first.report;
    await $.turn.complete({ reason: "answer", answer, durationMs: 1, isAborted: false, turnId: "t" });
    // Where the last orders name no wait, the mod must stay quiet for good.
    const quiet = last.orders.wait === undefined ? 86_400_000 : 0;
    await clock.set(last.report.now - slept(exchanges.length) + quiet);

    expect(reports).toEqual(exchanges.map(({ report }) => report));
    const acts = ["clear", "say", "fork"] as const;
    expect(did).toEqual(exchanges.flatMap(({ orders }) => acts.filter((act) => orders[act])));
  });
}
