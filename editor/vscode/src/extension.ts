// Wires the parts together, and keeps them current.
import { commands, type ExtensionContext, Uri, window, workspace } from "vscode";
import { actions, pickTask } from "./actions";
import { Checker } from "./checker";
import type { Entry } from "./outline";
import { Program, Unusable } from "./program";
import { Reader } from "./reader";
import { serial } from "./serial";
import { Sidebar } from "./sidebar";
import { StatusItem } from "./statusItem";
import { Watch } from "./watch";
import { describe, inert } from "./words";

/** How often a running session's context is read again, and how often ages are. */
const SESSION_MS = 5000;
const AGES_MS = 60_000;

export function activate({ subscriptions, extensionUri }: ExtensionContext): void {
  let project = currentProject();
  const program = new Program(() => {
    if (!workspace.isTrusted) throw new Error("nothing is run until you trust this workspace");
    return { path: workspace.getConfiguration("clearResume").get("path", ""), project };
  });
  const sidebar = new Sidebar(program);
  const reader = new Reader(program, Uri.joinPath(extensionUri, "media"));
  const checker = new Checker(program, report);
  const statusItem = new StatusItem(program, reader);

  const refreshTasks = () => Promise.all([sidebar.refresh(), reader.refresh()]);
  const handovers = new Watch(refreshTasks);
  const windows = new Watch(() => refreshStatus());
  // A failure here is not reported: it would come every few seconds, and the sidebar meets the same one.
  const refreshStatus = serial(async () => {
    const status = await program.status().catch(() => undefined);
    handovers.follow(status?.watch.handovers ?? []);
    windows.follow(status?.watch.windows ?? []);
    await statusItem.update(status?.windows ?? []);
  });
  const refresh = () => Promise.all([refreshStatus(), refreshTasks()]);
  const followProject = () => {
    const before = project;
    project = currentProject(before);
    if (project !== before) void refresh();
  };

  const handlers: Record<string, (entry?: Entry) => Promise<unknown>> = {
    refresh,
    search: () => sidebar.search(),
    endSearch: () => sidebar.filter(""),
    more: () => sidebar.more(),
    check: () => checker.check(),
    session: () => statusItem.menu(),
    handOver: () => statusItem.handOver(),
  };
  for (const [name, action] of Object.entries(actions(program, reader))) {
    handlers[name] = async (entry) => {
      const task = entry && "task" in entry ? entry.task : await pickTask(program, action);
      if (task) await action.run(task);
    };
  }

  subscriptions.push(
    ...[sidebar, reader, checker, statusItem, handovers, windows],
    ...Object.entries(handlers).map(([name, handle]) =>
      commands.registerCommand(`clearResume.${name}`, (entry?: Entry) => handle(entry).catch(report)),
    ),
    every(SESSION_MS, () => statusItem.hasSession && refreshStatus()),
    every(AGES_MS, () => Promise.all([refreshStatus(), sidebar.refresh()])),
    window.onDidChangeWindowState(({ focused }) => focused && refreshStatus()),
    window.onDidChangeActiveTerminal(refreshStatus),
    window.onDidChangeActiveTextEditor(followProject),
    workspace.onDidChangeWorkspaceFolders(followProject),
    workspace.onDidGrantWorkspaceTrust(refresh),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("clearResume") && refresh()),
  );
  void refresh();
}

/** The workspace folder of the active file; failing that, `before` if it is still open; failing that, the first. */
function currentProject(before?: string): string | undefined {
  const file = window.activeTextEditor?.document.uri;
  const folders = workspace.workspaceFolders?.map(({ uri }) => uri.fsPath) ?? [];
  return (file && workspace.getWorkspaceFolder(file)?.uri.fsPath) ?? folders.find((it) => it === before) ?? folders[0];
}

/** Repeats `work` while the window has the focus. */
function every(milliseconds: number, work: () => unknown) {
  const timer = setInterval(() => window.state.focused && work(), milliseconds);
  return { dispose: () => clearInterval(timer) };
}

function report(error: unknown): void {
  void window.showErrorMessage(inert(error instanceof Unusable ? error.message : `clear-resume: ${describe(error)}`));
}
