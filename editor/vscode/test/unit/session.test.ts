import assert from "node:assert/strict";
import { test } from "node:test";
import { gauge, ours, tone } from "../../src/session";
import type { Session } from "../../src/types";

function session(fields: Partial<Session>): Session {
  const settings = { nudge: true, nudge_at: 100_000, relay: "off", clears: 0, idle: "off" } as const;
  return { pid: 1, ancestors: [], project: "/elsewhere", ...settings, ...fields };
}

test("the active terminal's session comes first, and another window's is left out", () => {
  const all = [
    session({ pid: 1, project: "/code/harbour-two" }),
    session({ pid: 2, project: "/code/harbour/api" }),
    session({ pid: 3, ancestors: [70] }),
    session({ pid: 4, ancestors: [9, 80] }),
  ];
  const found = ours(all, { activeTerminal: 80, processes: [70, 80], folders: ["/code/harbour"] });
  assert.deepEqual(
    found.map(({ pid }) => pid),
    [4, 3, 2],
  );
});

test("the gauge shows the relay only while it is on, and warns only while the nudge is", () => {
  assert.equal(gauge(session({})), "– / 100k");
  assert.equal(gauge(session({ context_tokens: 84_200, relay: "3", clears: 1 })), "84k / 100k · relay 1/3");
  const tones = [79_000, 80_000, 100_000].map((context_tokens) => tone(session({ context_tokens })));
  assert.deepEqual(tones, [undefined, "warning", "error"]);
  assert.equal(tone(session({ context_tokens: 200_000, nudge: false })), undefined);
});
