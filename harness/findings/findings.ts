import type { Finding, FindingKind } from '../results/results.ts';

/** A conversation's findings. A fault that lasts is reported once, at the first request that shows it. */
export class Findings {
  readonly list: Finding[] = [];
  readonly #seen = new Set<string>();

  /** `subject` tells faults of one kind apart, such as the message that each concerns. */
  add(kind: FindingKind, turn: number | undefined, detail: string, subject: string | number = ''): void {
    const key = `${kind} ${subject}`;
    if (this.#seen.has(key)) return;
    this.#seen.add(key);
    this.list.push({ turn, kind, detail });
  }

  has(kind: FindingKind): boolean {
    return this.list.some((finding) => finding.kind === kind);
  }
}
