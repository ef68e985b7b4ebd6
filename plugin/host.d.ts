// The part of Claude Code's mod API that the relay uses, so that it type-checks with no client installed.
// A test in tests/clients/relay.rs also checks the relay against the types that the pinned client writes.

export type PluginOptions = Readonly<Record<string, unknown>>;

export interface EngineInterface {
  plugin: { root: string };
  process: { run(argv: string[], options: { env: Record<string, string> }): Promise<{ stdout: string }> };
  ui: { status(text: string | undefined): void; log(text: string): void };
  clock: { after(milliseconds: number, run: () => void): unknown };
  prompt: { submit(prompt: { text: string; asUser: boolean }): Promise<unknown> };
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
  (name: "session.start", hook: Hook<object, object>): void;
  (name: "command.run", only: { command: string }, hook: Hook<{ args: string }, { text: string }>): void;
  (name: "turn.complete", hook: Hook<{ reason: string; agentId?: string }, object>): void;
}

export type Register = (on: On, options: PluginOptions) => void;
