// The status item for this window's session, and the menu behind it.
import { type QuickPickItem, StatusBarAlignment, ThemeColor, window, workspace } from "vscode";
import type { Control, Program } from "./program";
import type { Reader } from "./reader";
import { gauge, ours, settings, tone } from "./session";
import type { Session } from "./types";
import { folderName, inert } from "./words";

interface Choices {
  name: string;
  meaning: string;
  values: QuickPickItem[];
}

const labelled = (...labels: string[]) => labels.map((label) => ({ label }));

const CONTROLS: Record<Control, Choices> = {
  nudge: {
    name: "Nudge",
    meaning: "The context size, in tokens, at which Claude is asked to save",
    values: labelled("off", "80k", "120k", "180k", "250k", "340k"),
  },
  relay: {
    name: "Relay",
    meaning: "How many times this session clears and continues by itself after a save",
    values: labelled("off", "1", "3", "10", "unlimited"),
  },
  idle: {
    name: "Idle",
    meaning: "What happens when you are away and the prompt cache is about to lapse",
    values: [
      { label: "off" },
      { label: "notify", description: "say so" },
      { label: "save", description: "have the model write a handover" },
      { label: "clear", description: "save, and clear after a long absence" },
    ],
  },
};

export class StatusItem {
  private readonly item = window.createStatusBarItem("clearResume.session", StatusBarAlignment.Right);
  private sessions: Session[] = [];

  constructor(
    private readonly program: Program,
    private readonly reader: Reader,
  ) {
    this.item.name = "clear-resume session";
    this.item.command = "clearResume.session";
  }

  get hasSession(): boolean {
    return this.sessions.length > 0;
  }

  async update(all: Session[]): Promise<void> {
    const shells = await Promise.all(window.terminals.map((terminal) => terminal.processId));
    this.sessions = ours(all, {
      activeTerminal: await window.activeTerminal?.processId,
      processes: [process.pid, ...shells.flatMap((pid) => pid ?? [])],
      folders: workspace.workspaceFolders?.map(({ uri }) => uri.fsPath) ?? [],
    });
    const [session] = this.sessions;
    if (!session) return this.item.hide();
    const colour = tone(session);
    const { nudge, relay, idle } = settings(session);
    this.item.text = `$(pie-chart) ${gauge(session)}`;
    this.item.tooltip = `Claude Code's context, against the nudge size\nNudge: ${nudge}\nRelay: ${relay}\nIdle: ${idle}`;
    this.item.backgroundColor = colour && new ThemeColor(`statusBarItem.${colour}Background`);
    this.item.show();
  }

  async menu(): Promise<void> {
    const session = await this.choose();
    if (!session) return;
    const { loaded } = session;
    const items = [
      { label: "$(save) Hand over now", run: () => this.handOver(session) },
      ...(loaded ? [{ label: "$(open-preview) Open the loaded handover", run: () => this.reader.open(loaded) }] : []),
      ...(["nudge", "relay", "idle"] as const).map((control) => ({
        label: `$(gear) ${CONTROLS[control].name}`,
        description: settings(session)[control],
        run: () => this.set(session, control),
      })),
    ];
    await (await window.showQuickPick(items, { title: "This Claude Code session" }))?.run();
  }

  async handOver(chosen?: Session): Promise<void> {
    const session = chosen ?? (await this.choose());
    if (!session) return;
    await this.program.handOver(session.pid);
    window.setStatusBarMessage("Claude will save a handover once it is free", 6000);
  }

  dispose(): void {
    this.item.dispose();
  }

  /** Nothing tells which of several panels is in front, so the user says. */
  private async choose(): Promise<Session | undefined> {
    if (!this.hasSession) throw new Error("no Claude Code session with the plugin is running in this window");
    if (this.sessions.length === 1) return this.sessions[0];
    const items = this.sessions.map((session) => ({
      label: gauge(session),
      description: inert(`${folderName(session.project)} · process ${session.pid}`),
      session,
    }));
    return (await window.showQuickPick(items, { title: "Which session?" }))?.session;
  }

  private async set({ pid }: Session, control: Control): Promise<void> {
    const { name, meaning, values } = CONTROLS[control];
    const value = await window.showQuickPick(values, {
      title: `${name}, for this session's window`,
      placeHolder: meaning,
    });
    if (value) await this.program.set(pid, control, value.label);
  }
}
