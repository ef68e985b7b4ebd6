// What the sidebar holds, as plain data: which group each task stands in.
import type { Claim, Task } from "./types";
import { folderName } from "./words";

/** An id stays the same from one refresh to the next, so that what was unfolded stays so. */
export type Entry = { id: string } & (
  | Group
  | { kind: "task"; task: Task }
  | { kind: "archive" }
  | { kind: "more" }
  | { kind: "claim"; claim: Claim; task: Task }
  | { kind: "text"; text: string; icon: string }
);

export interface Group {
  kind: "group";
  label: string;
  description: string;
  /** The checkout that it stands for. */
  folder?: string;
  isOpen: boolean;
  entries: Entry[];
}

export function rows(parent: string, tasks: Task[]): Entry[] {
  return tasks.map((task) => ({ kind: "task", id: `${parent}/${task.id}`, task }));
}

/** The first `count` tasks, and a row that asks for more if there are any. */
export function paged(parent: string, tasks: Task[], count: number): Entry[] {
  const more: Entry[] = tasks.length > count ? [{ kind: "more", id: `${parent}/more` }] : [];
  return [...rows(parent, tasks.slice(0, count)), ...more];
}

export function outline(waiting: Task[], loadedToday: Task[]): Entry[] {
  const fresh = waiting.filter((task) => !task.stale);
  const here = fresh.filter((task) => task.nearness !== "elsewhere");
  const others = fresh.filter((task) => task.nearness === "elsewhere");
  const stale = waiting.filter((task) => task.stale);
  const group = (label: string, tasks: Task[], isOpen: boolean, arrange = byCheckout): Entry[] => {
    const description = String(tasks.length);
    return tasks.length
      ? [{ kind: "group", id: label, label, description, isOpen, entries: arrange(label, tasks) }]
      : [];
  };
  return [
    ...group("This repository", here, true),
    ...group("Other repositories", others, here.length === 0),
    ...group("Loaded today", loadedToday, true, rows),
    ...group("Stale", stale, false),
    { kind: "archive", id: "Archive" },
  ];
}

/** One folder for each checkout, in the order of the list, named with the branches that its tasks are on. */
function byCheckout(parent: string, tasks: Task[]): Entry[] {
  const checkouts = new Map<string, Task[]>();
  for (const task of tasks) {
    const held = checkouts.get(task.project) ?? [];
    held.push(task);
    checkouts.set(task.project, held);
  }
  return [...checkouts].map(([folder, held]) => {
    const id = `${parent}/${folder}`;
    const description = [...new Set(held.flatMap((task) => task.branch ?? []))].join(", ");
    const isOpen = checkouts.size <= 3 || held.some((task) => task.nearness !== "elsewhere");
    return { kind: "group", id, label: folderName(folder), description, folder, isOpen, entries: rows(id, held) };
  });
}
