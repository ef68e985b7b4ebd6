// The tree of tasks. It asks the binary only for what is in sight.
import { commands, EventEmitter, type TreeDataProvider, type TreeItem, window, workspace } from "vscode";
import { flagged } from "./claims";
import { type Entry, outline, paged } from "./outline";
import { type Program, Unusable } from "./program";
import { draw } from "./rows";
import { serial } from "./serial";
import type { Task } from "./types";
import { describe } from "./words";

const PAGE = 50;

/** Why the tree is empty. `viewsWelcome` in package.json says what to do about each. */
type Vacancy = "untrusted" | Unusable["reason"] | "empty" | "unmatched";

export class Sidebar implements TreeDataProvider<Entry> {
  private readonly changed = new EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = window.createTreeView("clearResume.tasks", { treeDataProvider: this });
  private roots: Entry[] = [];
  private waiting: Task[] = [];
  private loadedToday: Task[] = [];
  private query = "";
  private count = PAGE;

  constructor(private readonly program: Program) {
    this.view.onDidChangeVisibility(() => this.refresh());
  }

  readonly refresh = serial(async () => {
    if (!this.view.visible) return;
    if (!workspace.isTrusted) return this.present([], "untrusted");
    try {
      await (this.query ? this.loadMatches() : this.loadGroups());
    } catch (error) {
      if (error instanceof Unusable) this.present([], error.reason);
      else this.present([failure("failure", error)]);
    }
  });

  async search(): Promise<void> {
    const prompt = "Words in the title, the note or what you said. The archive is searched too.";
    const query = await window.showInputBox({ title: "Search handovers", prompt, value: this.query });
    if (query === undefined) return;
    await commands.executeCommand("clearResume.tasks.focus");
    await this.filter(query.trim());
  }

  filter(query: string): Promise<void> {
    [this.query, this.count] = [query, PAGE];
    this.view.description = query && `“${query}”`;
    void commands.executeCommand("setContext", "clearResume.searching", query !== "");
    return this.refresh();
  }

  more(): Promise<void> {
    this.count += PAGE;
    return this.refresh();
  }

  getTreeItem(entry: Entry): TreeItem {
    return { id: entry.id, ...draw(entry, Date.now()) };
  }

  async getChildren(entry?: Entry): Promise<Entry[]> {
    if (!entry) return this.roots;
    if (entry.kind === "group") return entry.entries;
    const children = entry.kind === "task" ? this.details(entry.id, entry.task) : this.archive(entry.id);
    return children.catch((error) => [failure(`${entry.id}/failure`, error)]);
  }

  dispose(): void {
    this.view.dispose();
  }

  /** What waits is shown first, since the rest takes a look into the archive. */
  private async loadGroups(): Promise<void> {
    this.waiting = await this.program.list();
    const first = outline(this.waiting, this.loadedToday);
    if (this.waiting.length > 0) this.present(first);
    this.loadedToday = await this.program.list({ loadedSince: new Date(new Date().setHours(0, 0, 0, 0)) });
    const whole = outline(this.waiting, this.loadedToday);
    if (this.waiting.length === 0) {
      const isEmpty = (await this.program.list({ all: true, limit: 1 })).length === 0;
      return isEmpty ? this.present([], "empty") : this.present(whole);
    }
    if (JSON.stringify(whole) !== JSON.stringify(first)) this.present(whole);
  }

  private async loadMatches(): Promise<void> {
    const found = await this.program.list({ query: this.query, all: true, limit: this.count + 1 });
    this.present(paged("Search", found, this.count), found.length === 0 ? "unmatched" : undefined);
  }

  private present(roots: Entry[], vacancy?: Vacancy): void {
    this.roots = roots;
    void commands.executeCommand("setContext", "clearResume.state", vacancy);
    this.changed.fire();
  }

  private async archive(id: string): Promise<Entry[]> {
    const listed = await this.program.list({ all: true, offset: this.waiting.length, limit: this.count + 1 });
    const archived = listed.filter((task) => task.status !== "waiting");
    if (archived.length === 0) return [{ kind: "text", id: `${id}/empty`, text: "Empty", icon: "blank" }];
    return paged(id, archived, this.count);
  }

  private async details(id: string, task: Task): Promise<Entry[]> {
    const line = (icon: string, text: string | null | undefined): Entry[] =>
      text ? [{ kind: "text", id: `${id}/${icon}`, text, icon }] : [];
    const claims = flagged((await this.program.show(task.id)).audit);
    return [
      ...line("search", task.snippet),
      ...line("arrow-right", task.next_action ?? "No next action is named."),
      ...claims.map((claim, at): Entry => ({ kind: "claim", id: `${id}/${at}`, claim, task })),
    ];
  }
}

function failure(id: string, error: unknown): Entry {
  return { kind: "text", id, text: describe(error), icon: "error" };
}
