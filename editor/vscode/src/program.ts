// The only code that runs the binary. It never waits on the extension host's thread, and uses no shell.
import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Audit, Export, Log, Refusal, Shown, Status, Task } from "./types";

const NAME = "clear-resume";
const PATIENCE_MS = 60_000;
const MOST_BYTES = 64 * 1024 * 1024;

/** There is no binary, or it lacks something that the extension asks for. */
export class Unusable extends Error {
  constructor(readonly reason: "missing" | "old") {
    super(
      reason === "missing"
        ? "The clear-resume program was not found. Install it, or give its path in the setting clearResume.path."
        : "The clear-resume program is older than this extension. Upgrade it.",
    );
  }
}

/** The binary declined a request; `kind` is the `error` of its reply. */
export class Refused extends Error {
  constructor(
    readonly kind: string,
    cause: string,
  ) {
    super(cause);
  }
}

export interface Setting {
  /** The binary; empty to look for it. */
  path: string;
  /** The folder that requests are about. */
  project: string | undefined;
}

export interface Filter {
  query?: string;
  all?: boolean;
  loadedSince?: Date;
  offset?: number;
  limit?: number;
}

export type Change = "pin" | "unpin" | "done" | "drop" | "restore";
export type Control = "nudge" | "relay" | "idle";

export class Program {
  constructor(private readonly setting: () => Setting) {}

  status(): Promise<Status> {
    return this.run(["status"]);
  }

  list({ query, all, loadedSince, offset, limit }: Filter = {}): Promise<Task[]> {
    const valued = Object.entries({ "loaded-since": loadedSince?.toISOString(), offset, limit });
    const flags = valued.flatMap(([name, value]) => (value === undefined ? [] : `--${name}=${value}`));
    return this.run(["list", "--tasks", ...flags, ...(all ? ["--all"] : []), ...(query ? ["--", query] : [])]);
  }

  show(id: string): Promise<Shown> {
    return this.run(["show", id]);
  }

  log(id: string): Promise<Log> {
    return this.run(["log", id]);
  }

  export(id: string): Promise<Export> {
    return this.run(["export", id]);
  }

  audit(markdown: string, project: string | undefined): Promise<Audit> {
    return this.run(["audit"], markdown, project);
  }

  async change(change: Change, id: string): Promise<void> {
    await this.run([change, id]);
  }

  async erase(id: string): Promise<void> {
    await this.run(["drop", "--forever", id]);
  }

  async set(pid: number, control: Control, value: string): Promise<void> {
    await this.run(["window", String(pid), `--${control}=${value}`]);
  }

  async handOver(pid: number): Promise<void> {
    await this.run(["window", String(pid), "--hand-over"]);
  }

  private async run<T>(words: string[], input = "", project = this.setting().project): Promise<T> {
    const args = ["--json", ...(project ? [`--project=${project}`] : []), ...words];
    for (const binary of candidates(this.setting().path)) {
      const ended = await execute(binary, args, input);
      if (ended.code !== "ENOENT") return decode(ended);
    }
    throw new Unusable("missing");
  }
}

/** An editor that was started from the desktop often lacks the shell's PATH. */
function candidates(path: string): string[] {
  if (path) return [path.replace(/^~(?=[/\\])/, homedir)];
  return [NAME, ...[".cargo", ".local"].map((folder) => join(homedir(), folder, "bin", NAME))];
}

interface Ended {
  /** The exit status, the reason that it did not start, or the signal that ended it. */
  code: number | string;
  stdout: string;
  stderr: string;
}

function execute(binary: string, args: string[], input: string): Promise<Ended> {
  // An editor that was opened from inside a session must not pass for that session.
  const env = { ...process.env, CLAUDE_PID: undefined, CLAUDE_PROJECT_DIR: undefined };
  // Not the workspace: Windows looks for a program in the working directory first.
  const options = { cwd: homedir(), env, timeout: PATIENCE_MS, maxBuffer: MOST_BYTES, windowsHide: true };
  return new Promise((resolve) => {
    const child = execFile(binary, args, options, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal ?? "unknown") : 0, stdout, stderr }),
    );
    // It may exit without reading, and then its status tells why.
    child.stdin?.on("error", () => {}).end(input);
  });
}

function decode<T>({ code, stdout, stderr }: Ended): T {
  // 1 and 3 are verdicts of an audit.
  if (stdout && (code === 0 || code === 1 || code === 3)) return JSON.parse(stdout) as T;
  if (stdout && code === 2) {
    const { error, cause, hint } = JSON.parse(stdout) as Refusal;
    // The hint for a name is a table, to choose from in a terminal.
    throw new Refused(error, hint && !hint.includes("\n") ? `${cause}. ${hint}` : cause);
  }
  if (/^error: (unrecognized subcommand|unexpected argument)/.test(stderr)) throw new Unusable("old");
  throw new Error(/^error: (.*)/m.exec(stderr)?.[1] ?? `${NAME} ended with ${code}`);
}
