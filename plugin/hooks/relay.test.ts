import type { On } from "claude-code";
import { expect, mock, test } from "claude-code/testing";

const TURN = { reason: "answer", answer: "", durationMs: 1, isAborted: false, turnId: "t" } as const;

/** Stands in for the host and for a binary that prints `stdout`. Returns the list of what the mod does. */
function host(on: On, stdout: string): string[] {
  const did: string[] = [];
  on("turn.complete", () => ({ text: "" }));
  on("process.run", (_, e) => {
    did.push(e.argv.slice(1).join(" "));
    return { value: { exitCode: 0, stdout, stderr: "", isStdoutTruncated: false, isStderrTruncated: false } };
  });
  on("ui.status", () => ({ value: undefined }));
  on("ui.log", (_, e) => {
    did.push(`log ${e.text}`);
    return { value: undefined };
  });
  on("command.run", (_, e) => {
    did.push(`/${e.command}`);
    return { text: "" };
  });
  on("prompt.submit", (_, e) => {
    did.push(`submit ${e.text}`);
    return { text: e.text };
  });
  return did;
}

const CASES = [
  ["told to, it clears and then continues", TURN, '{"prompt":"go"}', ["relay answered", "/clear", "submit go"]],
  ["told to stop, it says why", TURN, '{"say":"spent"}', ["relay answered", "log spent"]],
  ["it reports an interrupted turn as such", { ...TURN, reason: "aborted" }, "{}", ["relay cut-short"]],
  ["a subagent's turn is not its business", { ...TURN, agentId: "a" }, '{"prompt":"go"}', []],
  ["without a binary it does nothing", TURN, "", ["relay answered"]],
] as const;

for (const [name, turn, stdout, expected] of CASES) {
  test(name, async ($, on) => {
    const clock = mock.clock(on);
    const did = host(on, stdout);
    await $.turn.complete(turn);
    await clock.advance(1);
    expect(did).toEqual(expected);
  });
}

test("it reports each change of the file that it is told to watch, and submits a request", async ($, on) => {
  const clock = mock.clock(on);
  const did = host(on, '{"watch":"/window.json","request":"save now"}');
  let mtimeMs = 1;
  on("session.start", (_, e) => ({ cwd: e.cwd }));
  on("command.register", () => ({ value: undefined as never }));
  on("fs.stat", () => ({ value: { mtimeMs } as never }));
  await $.session.start({ cwd: "/", surface: "terminal", isInteractive: true });
  await clock.advance(10_000);
  mtimeMs = 2;
  await clock.advance(10_000);
  expect(did).toEqual(["relay started", "relay changed", "submit save now", "relay changed", "submit save now"]);
});
