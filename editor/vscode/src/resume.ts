// Starts a session with a handover's pass-phrase. The hook then loads and audits it, so it waits until that is sent.
import { stat } from "node:fs/promises";
import { commands, window, workspace } from "vscode";
import type { Program } from "./program";
import type { Task } from "./types";
import { folderName, inert, passphrase } from "./words";

/** Claude Code's panel. It takes a session to reopen, and a prompt to leave unsent. */
const PANEL = "claude-vscode.editor.open";

export async function resume(program: Program, task: Task): Promise<void> {
  const isAway = task.nearness !== "checkout" && (await isFolder(task.project));
  const isThere = isAway && (await prefersItsFolder(task));
  if (isThere === undefined) return;

  // The row may be out of date, and the slot of an archived handover may name another by now.
  let current = await program.show(task.id);
  if (current.status !== "waiting") {
    await program.change("restore", task.id);
    current = await program.show(task.id);
  }
  const phrase = passphrase(current);
  if (!isThere && (await opensPanel(phrase))) return;

  const cwd = isThere || task.nearness === "checkout" ? task.project : undefined;
  const terminal = window.createTerminal({ cwd });
  terminal.show();
  terminal.sendText(`${workspace.getConfiguration("clearResume").get("client")} "${phrase}"`);
}

/** The panel works in this window's folder only. */
async function prefersItsFolder({ project }: Task): Promise<boolean | undefined> {
  const places = [
    { label: inert(`In ${folderName(project)}`), description: "in a terminal", detail: inert(project), isThere: true },
    { label: "In this window's folder", isThere: false },
  ];
  return (await window.showQuickPick(places, { title: "It was saved in another checkout. Resume it where?" }))?.isThere;
}

async function opensPanel(phrase: string): Promise<boolean> {
  try {
    await commands.executeCommand(PANEL, undefined, phrase);
    return true;
  } catch {
    return false;
  }
}

async function isFolder(path: string): Promise<boolean> {
  return (await stat(path).catch(() => undefined))?.isDirectory() ?? false;
}
