// The part of Node's library that the plugin for OpenCode uses.
declare module "node:child_process" {
  export function execFile(
    program: string,
    args: readonly string[],
    options: { timeout: number },
    done: (error: Error | null, out: string) => void,
  ): { stdin: { on(event: "error", listener: () => void): void; end(text: string): void } | null };
}
