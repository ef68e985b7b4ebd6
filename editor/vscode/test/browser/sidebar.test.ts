// One editor serves all these steps, in order, since starting it is most of the cost.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import type { Session, Task } from "../../src/types";
import { BINARY, Sandbox, write } from "../sandbox";
import { Editor, eventually } from "./editor";

const NOTE = `# Tide table in metres
## Goal
Every gauge reports in metres.
## Next action
Convert the spring tide table.
## State
- \`tide_height\` is in \`src/tides.rs\`.
- I added \`src/units.rs\` for the conversion.
## Do not
- Do not round before the last step.
`;

const sandbox = new Sandbox();
const inHome = (path: string) => join(sandbox.home, path);
const read = (path: string) => readFileSync(inHome(path), "utf8");
let editor: Editor;
let saved: Task;
let hasFailed = false;

/** A step builds on those before it, so none is tried after a failure. */
function step(name: string, run: (report: (line: string) => void) => Promise<void>): void {
  test(name, async (context) => {
    if (hasFailed) return context.skip();
    await run((line) => context.diagnostic(line)).catch(async (error) => {
      hasFailed = true;
      await editor.photograph("failure");
      throw error;
    });
  });
}

const sees = (text: string | RegExp) => editor.page.getByText(text).first().waitFor();
const tides = (state = "") => editor.row(new RegExp(`Tide table in metres, ${state}`));

before(async () => {
  write(inHome("client"), '#!/bin/sh\necho "$PWD: $1" > "$HOME/client.txt"\n', 0o755);
  editor = await Editor.start(sandbox, { "clearResume.client": inHome("client") });
});

after(async () => {
  await editor?.close();
  sandbox.remove();
});

step("with no trust, no binary, an old one or an empty store, it says what to do next", async () => {
  const { page } = editor;
  const binary = inHome(".local/bin/clear-resume");
  await page.getByRole("tab", { name: "Handovers" }).click();
  await page.getByRole("button", { name: "Manage Workspace Trust" }).click();
  await page.getByRole("button", { name: /^Trust(,|$)/ }).click();
  await page.getByRole("button", { name: "Close Modal Editor" }).click();
  await sees("program was not found");

  write(binary, `#!/bin/sh\nexec "${BINARY}" --from-the-future "$@"\n`, 0o755);
  await page.getByRole("button", { name: "Try Again" }).click();
  await sees("older than this extension");

  rmSync(binary);
  symlinkSync(BINARY, binary);
  await page.getByRole("button", { name: "Try Again" }).click();
  await sees("No handovers yet");
});

step("a save from a terminal appears, and unfolds to its next action and its false claim", async () => {
  const worktree = join(sandbox.root, "harbour-charts");
  sandbox.git(sandbox.project, "worktree", "add", "-qb", "charts", worktree);
  saved = sandbox.save(NOTE);
  sandbox.save("# Depth contours\n## Next action\nDraw them from `src/tides.rs`.", worktree);
  sandbox.save("# Lamp schedule\n## Next action\nAsk about dusk.", sandbox.repository("lighthouse"));
  sandbox.cli(["load", sandbox.save("# Buoy positions\nSee `src/tides.rs`.").id]);
  await editor.row(/^Buoy positions, loaded/).waitFor();
  await editor
    .row(/^A · Tide table in metres, .* · failed/)
    .locator(".monaco-tl-twistie")
    .click();
  await editor.row("Convert the spring tide table.").waitFor();
  await editor.row(/Refuted: src\/units\.rs/).waitFor();
});

step("the status item shows the session of this window, and sets its relay", async () => {
  const transcript = inHome("session.jsonl");
  write(transcript, '{"type":"assistant","message":{"id":"m","content":[],"usage":{"input_tokens":84000}}}\n');
  // The extension host stands for the client. Its folder is outside the workspace, so only the process ties it here.
  const { pid } = await eventually(() => JSON.parse(read("host.json")));
  const event = { hook_event_name: "SessionStart", source: "resume", session_id: "s", transcript_path: transcript };
  sandbox.cli(["hook"], { input: JSON.stringify({ ...event, cwd: sandbox.root }), env: { CLAUDE_PID: String(pid) } });
  await editor.page.getByText("84k / 180k").click();
  await editor.choose("Relay");
  await editor.choose("3");
  await sees("84k / 180k · relay 0/3");
  const [session] = JSON.parse(sandbox.cli(["status", "--json"])).windows as Session[];
  assert.equal(session?.relay, "3");
});

step("it opens with the false claim underlined, and the evidence on hover", async () => {
  await tides().getByText("Tide table").click();
  const claim = editor.note.locator("main .claim");
  assert.equal(await claim.textContent(), "src/units.rs");
  const style = (property: string, part?: string) =>
    claim.evaluate((it, [name, pseudo]) => getComputedStyle(it, pseudo).getPropertyValue(name), [
      property,
      part,
    ] as const);
  assert.equal(await style("text-decoration-style"), "wavy");
  assert.equal(await style("content", "::after"), "none");
  for (const colorScheme of ["dark", "light"] as const) {
    await editor.page.emulateMedia({ colorScheme });
    await editor.note.locator(`body.vscode-${colorScheme}`).waitFor();
    await claim.hover();
    assert.match(await style("content", "::after"), /Refuted: .+/);
    await editor.photograph(colorScheme);
  }
});

step("Resume gives the panel the pass-phrase, or else starts the client, and the handover waits", async () => {
  await editor.press(tides(), "Resume Handover");
  assert.deepEqual(await eventually(() => JSON.parse(read("panel.json"))), [null, "continue A"]);
  write(inHome("no-panel"), "");
  await editor.press(tides(), "Resume Handover");
  await eventually(() => assert.equal(read("client.txt"), `${sandbox.project}: continue A\n`));
  assert.equal(sandbox.show(saved.id).status, "waiting");
  await editor.run("Terminal: Kill All Terminals");
});

step("it is pinned, dropped and restored", async () => {
  await editor.press(tides(), "Pin");
  await editor.press(tides("(?!dropped).* · pinned"), "Drop");
  await tides().waitFor({ state: "detached" });
  assert.equal(sandbox.show(saved.id).status, "dropped");
  await editor.row(/^Archive/).click();
  await editor.press(tides("dropped"), "Restore");
  await tides("(?!dropped).* · pinned").waitFor();
  await editor.row(/^Archive/).click();
  const { status, pinned } = sandbox.show(saved.id);
  assert.deepEqual([status, pinned], ["waiting", true]);
});

step("the command palette copies, tells the history, exports, and marks as done", async () => {
  const act = async (command: string, title: string) => {
    await editor.run(`clear-resume: ${command}`);
    await editor.choose(title);
  };
  await act("Copy Pass-phrase", "Lamp schedule");
  await eventually(async () =>
    assert.equal(await editor.page.evaluate("navigator.clipboard.readText()"), "continue C"),
  );
  await act("Show History", "Lamp schedule");
  await editor.choose("1. Lamp schedule");
  await editor.note.getByText("Ask about dusk.").waitFor();
  await act("Mark Task Done", "Lamp schedule");
  await editor.note.getByText("C · done").waitFor();
  await editor.run("View: Close All Editors");
  await act("Export Task", "Tide table");
  await editor.page.locator(".view-line", { hasText: /Every.gauge.reports/ }).waitFor();
  await editor.run("View: Revert and Close Editor");
});

step("a Markdown file is underlined on command", async () => {
  write(join(sandbox.project, "PLAN.md"), "See `src/tides.rs`.\n\nI added `src/ghost.rs`.\n");
  await editor.run("Go to File...");
  await editor.page.locator(".quick-input-box input").fill(join(sandbox.project, "PLAN.md"));
  await editor.choose("PLAN.md");
  await editor.page.locator(".view-line", { hasText: "ghost" }).waitFor();
  await editor.run("clear-resume: Check Claims in This File");
  await sees("Audit: failed (1 underlined");
  await editor.page.locator(".squiggly-error").hover({ force: true });
  await editor.page.locator(".monaco-hover", { hasText: "Refuted:" }).waitFor();
  await editor.photograph("file");
});

step("a search finds a note by its words, its title stays text, and an erase asks first", async () => {
  const title = "$(zap) [quit](command:x)";
  const { id } = JSON.parse(sandbox.cli(["save", "--json", "--title", title], { input: "Mind the sandbank." }));
  await editor.run("clear-resume: Search Handovers");
  await sees("The archive is searched too");
  await editor.page.keyboard.type("sandbank\n");
  await tides().waitFor({ state: "detached" });
  await editor.row("[quit]").getByText(title).waitFor();

  await editor.run("clear-resume: Erase");
  await editor.choose("quit");
  const dialog = editor.page.locator(".monaco-dialog-box");
  await dialog.getByText("cannot be undone").waitFor();
  assert.equal(await dialog.locator(".dialog-message-container").locator("a, .codicon-zap").count(), 0);
  assert.equal(sandbox.show(id).status, "waiting");
  await dialog.getByRole("button", { name: "Erase" }).click();
  await editor.page.locator(".welcome-view").getByRole("button", { name: "Clear Search" }).click();
  await tides().waitFor();
});

step("500 waiting and 10,000 archived are listed, the archive a page at a time", async (report) => {
  const { page } = editor;
  await page.getByRole("tab", { name: "Explorer" }).click();
  fill(500, 10_000);
  // Real saves would have kept the store's index up to date.
  sandbox.cli(["list", "--all", "--limit", "1"]);
  rmSync(inHome("host.json"));
  const timed = async (what: string, act: () => Promise<unknown>, name: RegExp) => {
    const start = Date.now();
    await act();
    await editor.row(name).first().waitFor();
    report(`${what}: ${Date.now() - start} ms`);
  };
  await timed("the view", () => page.getByRole("tab", { name: "Handovers" }).click(), / · Gauge \d+/);
  await editor.row(/^This repository/).click();
  await timed("the archive", () => editor.row(/^Archive/).click(), /^Gauge \d+, dropped/);
  const lastOf = (size: number) => page.locator(`[role=treeitem][aria-posinset="${size}"][aria-setsize="${size}"]`);
  await page.keyboard.press("End");
  await lastOf(51).getByText("Show more").click();
  await eventually(async () => {
    await page.keyboard.press("End");
    assert.equal(await lastOf(101).count(), 1);
  });
  report(`the extension host was held for at most ${await eventually(() => JSON.parse(read("host.json")).heldMs)} ms`);
});

/** Copies the first record, which is far quicker than as many saves. */
function fill(waiting: number, archived: number): void {
  const record = JSON.parse(read(`.clear-resume/store/waiting/${saved.id}.json`));
  const letter = (at: number) => "ABCDEFGHJKLMNOPQRSTUVWXYZ".charAt(Math.floor(at) % 25);
  for (let at = 0; at < waiting + archived; at++) {
    const [status, folder] = at < waiting ? ["waiting", "waiting"] : ["dropped", "archive"];
    const id = String(at).padStart(10, "0");
    const saved_at = new Date(Date.now() - at * 1000).toISOString();
    const card = { ...record.card, id, status, saved_at, title: `Gauge ${at}`, slot: letter(at / 25) + letter(at) };
    mkdirSync(inHome(`.clear-resume/store/${folder}`), { recursive: true });
    writeFileSync(
      inHome(`.clear-resume/store/${folder}/${id}.json`),
      JSON.stringify({ ...record, card: { ...card, restored_at: null } }),
    );
  }
}
