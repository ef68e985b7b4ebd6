// Underlines the false and doubtful claims of a Markdown file, from the command until the file is closed.
import { dirname } from "node:path";
import {
  Diagnostic,
  DiagnosticSeverity,
  Disposable,
  languages,
  Range,
  type TextDocument,
  window,
  workspace,
} from "vscode";
import { flagged, locate, standing } from "./claims";
import type { Program } from "./program";
import type { Audit, Claim } from "./types";

export class Checker {
  private readonly found = languages.createDiagnosticCollection("clear-resume");
  private readonly checked = new WeakSet<TextDocument>();
  private readonly listeners: Disposable;

  constructor(
    private readonly program: Program,
    report: (error: unknown) => void,
  ) {
    this.listeners = Disposable.from(
      workspace.onDidSaveTextDocument((document) => this.checked.has(document) && this.mark(document).catch(report)),
      workspace.onDidCloseTextDocument((document) => this.found.delete(document.uri)),
    );
  }

  async check(): Promise<void> {
    const document = window.activeTextEditor?.document;
    if (!document) throw new Error("open a Markdown file first");
    this.checked.add(document);
    const audit = await this.mark(document);
    const verified = audit.claims.filter(({ status }) => status === "verified").length;
    const counts = `${flagged(audit).length} underlined, ${verified} of ${audit.claims.length} verified`;
    void window.showInformationMessage(`Audit: ${audit.verdict} (${counts}).`);
  }

  dispose(): void {
    this.listeners.dispose();
    this.found.dispose();
  }

  private async mark(document: TextDocument): Promise<Audit> {
    const { uri } = document;
    const text = document.getText();
    const folder = workspace.getWorkspaceFolder(uri)?.uri.fsPath;
    const audit = await this.program.audit(text, folder ?? (uri.scheme === "file" ? dirname(uri.fsPath) : undefined));
    const lines = text.split(/\r\n|\r|\n/);
    const marks = flagged(audit).map((claim) => diagnostic(claim, lines[claim.line - 1] ?? ""));
    if (!document.isClosed) this.found.set(uri, marks);
    return audit;
  }
}

function diagnostic(claim: Claim, text: string): Diagnostic {
  const line = Math.max(claim.line - 1, 0);
  const [start, end] = locate(claim, text) ?? [text.length - text.trimStart().length, text.length];
  const severity = claim.status === "refuted" ? DiagnosticSeverity.Error : DiagnosticSeverity.Warning;
  const mark = new Diagnostic(new Range(line, start, line, end), `${standing(claim)}: ${claim.evidence}`, severity);
  mark.source = "clear-resume";
  return mark;
}
