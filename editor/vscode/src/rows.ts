// How each entry of the sidebar is drawn. Labels and tooltips are plain strings, which the tree never reads as markup.
import { TreeItemCollapsibleState as Fold, ThemeColor, ThemeIcon, type TreeItem } from "vscode";
import { standing } from "./claims";
import type { Entry } from "./outline";
import type { Task } from "./types";
import { age } from "./words";

const ERROR = new ThemeIcon("error", new ThemeColor("list.errorForeground"));
const WARNING = new ThemeIcon("warning", new ThemeColor("list.warningForeground"));

const VERDICTS: Record<Task["verdict"], ThemeIcon> = {
  failed: ERROR,
  warnings: WARNING,
  aborted: WARNING,
  incomplete: WARNING,
  pending: new ThemeIcon("watch"),
  passed: new ThemeIcon("pass", new ThemeColor("testing.iconPassed")),
  unchecked: new ThemeIcon("circle-large-outline"),
};

export function draw(entry: Entry, now: number): TreeItem {
  switch (entry.kind) {
    case "group":
      return {
        label: entry.label,
        description: entry.description,
        collapsibleState: entry.isOpen ? Fold.Expanded : Fold.Collapsed,
        ...(entry.folder && { iconPath: new ThemeIcon("repo"), tooltip: entry.folder }),
      };
    case "archive":
      return { label: "Archive", collapsibleState: Fold.Collapsed };
    case "more":
      return { label: "Show more", iconPath: new ThemeIcon("ellipsis"), command: command("more", entry) };
    case "text":
      return { label: entry.text, tooltip: entry.text, iconPath: new ThemeIcon(entry.icon) };
    case "claim":
      return {
        label: entry.claim.subject,
        description: entry.claim.evidence,
        tooltip: `${standing(entry.claim)}: ${entry.claim.subject}\n${entry.claim.evidence}`,
        iconPath: entry.claim.status === "refuted" ? ERROR : WARNING,
        command: command("open", entry),
      };
    case "task":
      return { ...drawTask(entry.task, now), command: command("open", entry) };
  }
}

/** The slot comes first, where a narrow sidebar cannot cut it off. That of an archived task may name another by now. */
export function heading({ status, slot, title }: Task): string {
  return status === "waiting" ? `${slot} · ${title}` : title;
}

/** Such as "5 min · passed · pinned". */
export function facts(task: Task, now: number): string {
  const state = task.status !== "waiting" && (task.done ? "done" : task.status);
  const marks = [task.pinned && "pinned", task.source === "web" && "untrusted"];
  return [state, age(task.saved_at, now), task.verdict, ...marks].filter(Boolean).join(" · ");
}

function drawTask(task: Task, now: number): TreeItem {
  const description = facts(task, now);
  const place = [task.project, task.branch].filter(Boolean).join(" on ");
  return {
    label: heading(task),
    description,
    tooltip: [task.title, description, place, task.snippet ?? task.next_action].filter(Boolean).join("\n"),
    accessibilityInformation: { label: `${heading(task)}, ${description}` },
    iconPath: VERDICTS[task.verdict],
    collapsibleState: Fold.Collapsed,
    contextValue: `task ${task.status === "waiting" ? "waiting" : "archived"} ${task.pinned ? "pinned" : "unpinned"}`,
  };
}

function command(name: string, entry: Entry) {
  return { command: `clearResume.${name}`, title: name, arguments: [entry] };
}
