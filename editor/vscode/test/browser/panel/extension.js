// Stands in for Claude Code's extension, in the extension host that the two would share.
const { existsSync, writeFileSync } = require("node:fs");
const { homedir } = require("node:os");
const { join } = require("node:path");
const { monitorEventLoopDelay } = require("node:perf_hooks");
const { commands } = require("vscode");

exports.activate = () => {
  const record = (name, value) => writeFileSync(join(homedir(), name), JSON.stringify(value));
  commands.registerCommand("claude-vscode.editor.open", (...args) => {
    if (existsSync(join(homedir(), "no-panel"))) throw new Error("there is no panel");
    record("panel.json", args);
  });

  // The longest that the host's thread has been held, since the test last took the file away.
  const delay = monitorEventLoopDelay();
  delay.enable();
  setInterval(() => {
    if (!existsSync(join(homedir(), "host.json"))) delay.reset();
    record("host.json", { pid: process.pid, heldMs: Math.round(delay.max / 1e6) });
  }, 250);
};
