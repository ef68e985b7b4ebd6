#!/usr/bin/env node
// The npm package's command: it runs the native binary. Clients never start this; `install` gives them the binary.
const { spawn } = require("node:child_process");
const { signals } = require("node:os").constants;

function fail(cause) {
  console.error(`clear-resume: ${cause}`);
  process.exit(2);
}

function findBinary() {
  const name = `clear-resume-${process.platform}-${process.arch}`;
  if (!(name in require("./package.json").optionalDependencies)) {
    fail(`there is no build for ${process.platform} on ${process.arch}; install it with cargo`);
  }
  try {
    return require.resolve(`${name}/bin/clear-resume${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    fail(`the package ${name} is missing; install again, without --omit=optional`);
  }
}

const child = spawn(findBinary(), process.argv.slice(2), { stdio: "inherit" });
// A terminal sends Ctrl-C to the binary too, and `auto` then needs time to leave a handover.
process.on("SIGINT", () => {});
for (const signal of ["SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
child.on("error", (error) => fail(error.message));
child.on("exit", (code, signal) => process.exit(code ?? 128 + signals[signal]));
