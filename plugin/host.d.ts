// The part of Claude Code's mod API that our mod uses, so that it type-checks with no client installed.
// A test in tests/clients/relay.rs also checks the mod against the types that the pinned client writes.

export type PluginOptions = Readonly<Record<string, unknown>>;

export interface Timer {
  cancel(): void;
}

export interface EngineInterface {
  plugin: { root: string };
  process: {
    run(argv: string[], options: { env: Record<string, string>; stdin: string }): Promise<{ stdout: string }>;
  };
  ui: { status(text: string | undefined): void; log(text: string): void };
  fs: { stat(path: string): Promise<{ mtimeMs: number }> };
  clock: {
    now(): Promise<number>;
    after(milliseconds: number, run: () => void): Timer;
    every(milliseconds: number, run: () => void): Timer;
  };
  session: {
    info(): Promise<{ state?: { status: "busy" | "waiting" | "idle" } }>;
    usage(): Promise<{ context: { tokens?: number }; promptCache?: { expiresAt?: number; ttl: "5m" | "1h" } }>;
  };
  model: { fork(request: { prompt: string }): Promise<{ isAnswered: true; text: string } | { isAnswered: false }> };
  prompt: { submit(prompt: { text: string; asUser: boolean }): Promise<unknown>; read(): Promise<{ text: string }> };
  command: {
    run(command: { command: string }): Promise<unknown>;
    register(command: {
      name: string;
      description: string;
      argumentHint: string;
      immediate: boolean;
    }): Promise<unknown>;
  };
}

type Hook<Event, Result> = (
  $: EngineInterface,
  event: Event,
  next: (event: Event) => Promise<Result>,
) => Promise<Result>;

interface On {
  (name: "session.start", hook: Hook<{ surface: string | null }, object>): void;
  (name: "command.run", only: { command: string }, hook: Hook<{ args: string }, { text: string }>): void;
  (name: "turn.start", hook: Hook<{ agentId?: string }, object>): void;
  (name: "turn.complete", hook: Hook<{ reason: string; answer: string; agentId?: string }, object>): void;
}

export type Register = (on: On, options: PluginOptions) => void;
