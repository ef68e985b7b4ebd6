// A scratch home folder and git project, and the built binary run in them.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import type { Task } from "../src/types";

export const BINARY = resolve(process.env.CLEAR_RESUME_BIN || "../../target/debug/clear-resume");

export function write(path: string, text: string, mode = 0o644): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode });
}

export class Sandbox {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "editor-")));
  readonly home = join(this.root, "home");
  readonly env = { HOME: this.home, PATH: "/usr/bin:/bin", SHELL: "/bin/sh" };
  readonly project: string;

  constructor() {
    write(join(this.home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.invalid\n");
    this.project = this.repository("harbour");
  }

  /** A repository on `main` with one commit, which holds `src/tides.rs`. */
  repository(name: string): string {
    const folder = join(this.root, name);
    write(join(folder, "src/tides.rs"), `pub fn tide_height() {}\n// ${name}\n`);
    this.git(folder, "init", "-q", "-b", "main");
    this.git(folder, "add", "-A");
    this.git(folder, "commit", "-qm", "Start");
    return folder;
  }

  git(cwd: string, ...args: string[]): void {
    execFileSync("git", args, { cwd, env: this.env });
  }

  cli(args: string[], { input = "", cwd = this.project, env = {} } = {}): string {
    return execFileSync(BINARY, args, { cwd, input, env: { ...this.env, ...env }, encoding: "utf8" });
  }

  save(input: string, cwd = this.project): Task {
    return JSON.parse(this.cli(["save", "--json"], { input, cwd }));
  }

  show(id: string): Task {
    return JSON.parse(this.cli(["show", "--json", id]));
  }

  remove(): void {
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}
