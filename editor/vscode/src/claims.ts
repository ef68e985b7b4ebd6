// Which claims are flagged, and where in a line each is drawn.
import type { Audit, Claim } from "./types";

export function flagged({ claims }: Pick<Audit, "claims">): Claim[] {
  return claims.filter(({ status }) => status === "refuted" || status === "warning");
}

export function standing({ status }: Claim): string {
  return status === "refuted" ? "Refuted" : "Doubtful";
}

/** Where `text` spells the claim's subject, unless only as part of a longer name. */
export function locate({ subject }: Claim, text: string): [start: number, end: number] | undefined {
  if (!subject) return undefined;
  for (let start = text.indexOf(subject); start >= 0; start = text.indexOf(subject, start + 1)) {
    const end = start + subject.length;
    if (!/[\w/-]/.test(text.charAt(start - 1)) && !/^\.?[\w-]/.test(text.slice(end, end + 2))) return [start, end];
  }
  return undefined;
}
