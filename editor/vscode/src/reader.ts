// The tab in which a handover is read. It runs no script and follows no link.
import { Uri, ViewColumn, type WebviewPanel, window } from "vscode";
import { page } from "./page";
import { type Program, Refused } from "./program";
import { serial } from "./serial";
import type { Shown } from "./types";

/** One tab serves every handover, as a preview does. */
export class Reader {
  private panel: WebviewPanel | undefined;
  private id = "";

  constructor(
    private readonly program: Program,
    private readonly media: Uri,
  ) {}

  async open(id: string): Promise<void> {
    this.id = id;
    const shown = await this.program.show(id);
    if (this.id !== id) return;
    this.panel ??= this.create();
    this.draw(shown);
    this.panel.reveal(undefined, true);
  }

  /** Keeps the tab true to the store, and closes it once its handover has been erased. */
  readonly refresh = serial(async () => {
    if (!this.panel) return;
    try {
      this.draw(await this.program.show(this.id));
    } catch (error) {
      if (error instanceof Refused && error.kind === "unknown_name") this.dispose();
    }
  });

  dispose(): void {
    this.panel?.dispose();
  }

  private create(): WebviewPanel {
    const place = { viewColumn: ViewColumn.Active, preserveFocus: true };
    const options = { enableFindWidget: true, localResourceRoots: [this.media] };
    const panel = window.createWebviewPanel("clearResume.note", "", place, options);
    panel.onDidDispose(() => {
      this.panel = undefined;
    });
    return panel;
  }

  private draw(shown: Shown): void {
    if (!this.panel || shown.id !== this.id) return;
    const { webview } = this.panel;
    const stylesheet = webview.asWebviewUri(Uri.joinPath(this.media, "note.css")).toString();
    this.panel.title = shown.title;
    webview.html = page(shown, { stylesheet, origin: webview.cspSource }, Date.now());
  }
}
