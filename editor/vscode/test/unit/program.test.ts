import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { type Entry, outline } from "../../src/outline";
import { Program } from "../../src/program";
import { serial } from "../../src/serial";
import { BINARY, Sandbox, write } from "../sandbox";

const sandbox = new Sandbox();
process.env.HOME = sandbox.home;
after(() => sandbox.remove());

const at = (path: string) => new Program(() => ({ path, project: sandbox.project }));
const program = at(BINARY);

function sketch(entry: Entry): unknown {
  if (entry.kind === "group") return { [`${entry.label} (${entry.description})`]: entry.entries.map(sketch) };
  return entry.kind === "task" ? entry.task.title : entry.kind;
}

test("tasks stand in their groups, by worktree and branch", async () => {
  const worktree = join(sandbox.root, "harbour-charts");
  sandbox.git(sandbox.project, "worktree", "add", "-qb", "charts", worktree);
  sandbox.cli(["load", sandbox.save("# Read").id]);
  sandbox.cli(["drop", sandbox.save("# Dropped").id]);
  sandbox.save("# Tides");
  sandbox.save("# Charts", worktree);
  sandbox.save("# Lamps", sandbox.repository("lighthouse"));

  const loadedSince = (hours: number) => program.list({ loadedSince: new Date(Date.now() + hours * 3_600_000) });
  assert.deepEqual(outline(await program.list(), await loadedSince(-1)).map(sketch), [
    { "This repository (2)": [{ "harbour (main)": ["Tides"] }, { "harbour-charts (charts)": ["Charts"] }] },
    { "Other repositories (1)": [{ "lighthouse (main)": ["Lamps"] }] },
    { "Loaded today (1)": ["Read"] },
    "archive",
  ]);
  assert.deepEqual(await loadedSince(1), []);

  write(join(sandbox.home, ".clear-resume/config.toml"), "max_age_days = 0.00000001");
  await program.change("pin", "Tides");
  const groups = outline(await program.list(), []).flatMap((it) =>
    it.kind === "group" ? it.label + it.description : [],
  );
  assert.deepEqual(groups, ["This repository1", "Stale2"]);
});

test("a failed audit is a result, and a search that looks like a flag is a search", async () => {
  const { verdict, claims } = await program.audit("\r\n\r\nI added `src/ghost.rs`.", sandbox.project);
  assert.deepEqual([verdict, claims[0]?.line], ["failed", 3]);
  assert.deepEqual(await program.list({ query: "--help" }), []);
});

test("each kind of failure is told apart", async () => {
  await assert.rejects(program.show("nothing"), { kind: "unknown_name" });
  await assert.rejects(program.audit("Text", join(sandbox.root, "gone")), /gone/);
  await assert.rejects(at(join(sandbox.root, "absent")).list(), { reason: "missing" });
  // The binary meets a flag that it does not know, as an older one would.
  const older = join(sandbox.root, "older");
  write(older, `#!/bin/sh\nexec "${BINARY}" --from-the-future "$@"\n`, 0o755);
  await assert.rejects(at(older).list(), { reason: "old" });
});

test("a burst of refreshes is one more run, even after a failure", async () => {
  let runs = 0;
  const refresh = serial(async () => {
    if (++runs === 1) throw new Error("first");
  });
  await assert.rejects(refresh());
  await Promise.all([refresh(), refresh(), refresh()]);
  assert.equal(runs, 2);
});
