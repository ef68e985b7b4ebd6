// Short phrases, and the guards that keep a note's text from becoming an icon or a link.
import type { Task } from "./types";

const MINUTE = 60_000;

export function age(time: string, now: number): string {
  const minutes = Math.floor((now - Date.parse(time)) / MINUTE);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h` : `${Math.floor(minutes / (24 * 60))} days`;
}

export function thousands(tokens: number): string {
  return `${Math.round(tokens / 1000)}k`;
}

export function passphrase({ slot }: Pick<Task, "slot">): string {
  // It is typed into a shell.
  if (!/^[A-Z]+$/.test(slot)) throw new Error("the handover has no valid slot");
  return `continue ${slot}`;
}

/** The last part of a path, whichever system it was saved on. */
export function folderName(path: string): string {
  return path.split(/[/\\]/).findLast(Boolean) ?? path;
}

/** For a notification, a picker or the status bar, which draw `[text](target)` as a link and `$(name)` as an icon. */
export function inert(text: string): string {
  return text.replace(/([\]$])\(/g, "$1\u200b(");
}

export function describe(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
