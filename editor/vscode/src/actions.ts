// What can be done with one task, from its row or from the command palette.
import { env, window, workspace } from "vscode";
import type { Change, Program } from "./program";
import type { Reader } from "./reader";
import { resume } from "./resume";
import { facts, heading } from "./rows";
import type { Task } from "./types";
import { age, folderName, inert, passphrase } from "./words";

/** How many archived tasks the command palette offers; the sidebar has the rest. */
const RECENT = 50;

export interface Action {
  run(task: Task): Promise<unknown>;
  /** The tasks that the command palette offers for it. */
  fits(task: Task): boolean;
}

export function actions(program: Program, reader: Reader): Record<string, Action> {
  const any = () => true;
  const waits = (task: Task) => task.status === "waiting";
  const change = (name: Change) => (task: Task) => program.change(name, task.id);
  return {
    open: { fits: any, run: (task) => reader.open(task.id) },
    resume: { fits: any, run: (task) => resume(program, task) },
    copyPassphrase: { fits: waits, run: copyPassphrase },
    history: { fits: any, run: (task) => history(program, reader, task) },
    export: { fits: any, run: (task) => exportTask(program, task) },
    pin: { fits: (task) => waits(task) && !task.pinned, run: change("pin") },
    unpin: { fits: (task) => task.pinned, run: change("unpin") },
    done: { fits: (task) => !task.done, run: change("done") },
    drop: { fits: waits, run: change("drop") },
    restore: { fits: (task) => !waits(task), run: change("restore") },
    erase: { fits: any, run: (task) => erase(program, task) },
  };
}

export async function pickTask(program: Program, { fits }: Action): Promise<Task | undefined> {
  const waiting = await program.list();
  const archived = await program.list({ all: true, offset: waiting.length, limit: RECENT });
  const items = [...waiting, ...archived].filter(fits).map((task) => ({
    label: inert(heading(task)),
    description: inert(`${facts(task, Date.now())} · ${folderName(task.project)}`),
    task,
  }));
  const placeHolder = items.length > 0 ? "Choose a handover" : "There is no handover to do this with";
  return (await window.showQuickPick(items, { placeHolder, matchOnDescription: true }))?.task;
}

async function copyPassphrase(task: Task): Promise<void> {
  await env.clipboard.writeText(passphrase(task));
  window.setStatusBarMessage(`Copied “${passphrase(task)}”`, 4000);
}

async function history(program: Program, reader: Reader, task: Task): Promise<void> {
  const steps = (await program.log(task.id)).map((step, at) => ({
    label: inert(`${at + 1}. ${step.title}`),
    description: [age(step.saved_at, Date.now()), step.status, step.verdict].join(" · "),
    detail: inert(step.next_action ?? ""),
    id: step.id,
  }));
  const step = await window.showQuickPick(steps.reverse(), { placeHolder: "The task's handovers, newest first" });
  if (step) await reader.open(step.id);
}

async function exportTask(program: Program, task: Task): Promise<void> {
  const { markdown } = await program.export(task.id);
  await window.showTextDocument(await workspace.openTextDocument({ language: "markdown", content: markdown }));
}

async function erase(program: Program, task: Task): Promise<void> {
  const detail = "Its drafts and copies go too, and this cannot be undone. Drop keeps it in the archive.";
  if (await window.showWarningMessage(inert(`Erase “${task.title}”?`), { modal: true, detail }, "Erase")) {
    await program.erase(task.id);
  }
}
