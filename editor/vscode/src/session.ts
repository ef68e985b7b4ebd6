// Which Claude Code session is this editor window's, and what the status item says of it.
import { isAbsolute, relative, sep } from "node:path";
import type { Session } from "./types";
import { thousands } from "./words";

/** What ties a session to this editor window. */
export interface Ties {
  activeTerminal: number | undefined;
  /** Its terminals' shells, and the extension host, whose child a panel's session is. */
  processes: number[];
  folders: string[];
}

/** The sessions that belong here, the likeliest first. One in tmux descends from no terminal, so its folder counts. */
export function ours(sessions: Session[], { activeTerminal, processes, folders }: Ties): Session[] {
  const distance = ({ pid, ancestors, project }: Session) => {
    const line = [pid, ...ancestors];
    if (line.some((it) => it === activeTerminal)) return 0;
    if (line.some((it) => processes.includes(it))) return 1;
    return folders.some((folder) => contains(folder, project)) ? 2 : Number.POSITIVE_INFINITY;
  };
  // The binary lists the most recently active first, and the sort is stable.
  return sessions.filter((it) => Number.isFinite(distance(it))).sort((a, b) => distance(a) - distance(b));
}

function contains(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

/** Such as "84k / 180k · relay 1/3". */
export function gauge({ context_tokens, nudge_at, relay, clears }: Session): string {
  const context = `${context_tokens == null ? "–" : thousands(context_tokens)} / ${thousands(nudge_at)}`;
  return relay === "off" ? context : `${context} · relay ${clears}/${relay === "unlimited" ? "∞" : relay}`;
}

/** The status bar's colour. With the nudge off, a large context is the user's choice and nothing to flag. */
export function tone({ context_tokens, nudge, nudge_at }: Session): "error" | "warning" | undefined {
  const share = nudge ? (context_tokens ?? 0) / nudge_at : 0;
  return share >= 1 ? "error" : share >= 0.8 ? "warning" : undefined;
}

export function settings({ nudge, nudge_at, relay, clears, idle }: Session) {
  return {
    nudge: nudge ? `at ${thousands(nudge_at)} tokens` : "off",
    relay: relay === "off" ? "off" : `${clears} of ${relay} clears used`,
    idle,
  };
}
