// A handover as HTML. The note's Markdown gives it structure and nothing else: no raw HTML, no link and no image.
import markdownIt from "markdown-it";
import { flagged, locate, standing } from "./claims";
import type { Claim, Shown } from "./types";
import { age, folderName } from "./words";

const markdown = markdownIt({ html: false, breaks: true }).disable(["link", "image", "autolink", "reference"]);
const { escapeHtml } = markdown.utils;

type Token = ReturnType<typeof markdown.parse>[number];

/** A run of text on one line of the note, and the stretches of it that are underlined. */
interface Run {
  text: string;
  marks: { start: number; end: number; claim: Claim }[];
}

export interface Assets {
  stylesheet: string;
  /** The origin that the stylesheet comes from. */
  origin: string;
}

export function page(shown: Shown, { stylesheet, origin }: Assets, now: number): string {
  const added = [shown.carried, shown.trail].filter(Boolean).join("\n\n");
  return `<!DOCTYPE html>
<html><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${escapeHtml(origin)}">
<link rel="stylesheet" href="${escapeHtml(stylesheet)}"></head>
<body><header>${findings(shown, now)}</header>
<main>${note(shown.body, flagged(shown.audit))}</main>
${added && `<footer>${note(added, [])}</footer>`}</body></html>`;
}

function findings({ audit, drift, ...task }: Shown, now: number): string {
  const state = task.done ? "done" : task.status;
  const facts = [task.slot, state, folderName(task.project), task.branch, age(task.saved_at, now)].filter(Boolean);
  const counts = ["refuted", "warning", "unchecked", "verified"].flatMap((status) => {
    const count = audit.claims.filter((claim) => claim.status === status).length;
    return count ? `${count} ${status === "warning" ? "doubtful" : status}` : [];
  });
  const item = (tone: string, label: string, text: string) =>
    `<li><b class="${escapeHtml(tone)}">${label}:</b> ${escapeHtml(text)}</li>`;
  const { gate } = audit;
  const items = [
    task.source === "web"
      ? item("warning", "Untrusted", "anyone who can push to the repository may have written it")
      : "",
    gate && gate.uncertainties < gate.required
      ? item("refuted", "Too few uncertainties", `${gate.uncertainties} of ${gate.required}`)
      : "",
    ...flagged(audit).map((claim) => item(claim.status, standing(claim), `${claim.subject}: ${claim.evidence}`)),
    ...drift.map(({ kind, detail }) => item("drift", kind === "project" ? "Elsewhere" : "Since the save", detail)),
  ].join("");
  const verdict = escapeHtml(audit.verdict);
  return `<p class="facts">${escapeHtml(facts.join(" · "))}</p>
<p>Audit: <b class="${verdict}">${verdict}</b> (${counts.join(", ") || "no claims"})</p>${items && `<ul>${items}</ul>`}`;
}

/** Renders Markdown with each claim underlined: its subject where the line spells that, and else the whole line. */
export function note(body: string, claims: Claim[]): string {
  const tokens = markdown.parse(body, {});
  const lines = new Map<number, Run[]>();
  const drawn: [Token, Run[]][] = [];
  const collect = (token: Token, first: number) => {
    const runs = token.content.split("\n").map((text): Run => ({ text, marks: [] }));
    runs.forEach((run, below) => {
      const line = lines.get(first + below) ?? [];
      line.push(run);
      lines.set(first + below, line);
    });
    drawn.push([token, runs]);
  };

  let line = 1;
  for (const token of tokens) {
    // A table's cell has no line of its own, and keeps that of its row.
    if (token.map) line = token.map[0] + 1;
    if (token.type === "fence") collect(token, line + 1);
    if (token.type === "code_block") collect(token, line);
    for (const child of token.children ?? []) {
      if (child.type === "softbreak" || child.type === "hardbreak") line += 1;
      if (child.type === "text" || child.type === "code_inline") collect(child, line);
    }
  }

  for (const claim of claims) {
    const runs = lines.get(claim.line) ?? [];
    const named = runs.find(({ text }) => locate(claim, text));
    for (const { text, marks } of named ? [named] : runs) {
      const [start, end] = locate(claim, text) ?? [0, text.length];
      marks.push({ start, end, claim });
    }
  }

  for (const [token, runs] of drawn) {
    const html = runs.map(underline).join("\n");
    const code = token.type === "text" ? html : `<code>${html}</code>`;
    Object.assign(token, { type: "html_inline", content: token.block ? `<pre>${code}</pre>` : code });
  }
  return markdown.renderer.render(tokens, markdown.options, {});
}

function underline({ text, marks }: Run): string {
  const cuts = [...new Set([0, text.length, ...marks.flatMap(({ start, end }) => [start, end])])].sort((a, b) => a - b);
  const piece = (from: number, at: number) => {
    const html = escapeHtml(text.slice(from, cuts[at + 1]));
    const claims = marks.filter(({ start, end }) => start <= from && from < end).map(({ claim }) => claim);
    if (claims.length === 0) return html;
    const tone = claims.some(({ status }) => status === "refuted") ? "refuted" : "warning";
    const evidence = claims.map((claim) => `${standing(claim)}: ${claim.evidence}`).join("\n");
    return `<span class="claim ${tone}" tabindex="0" data-evidence="${escapeHtml(evidence)}">${html}</span>`;
  };
  return cuts.slice(0, -1).map(piece).join("");
}
