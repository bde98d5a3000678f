import type { ProcessFacts } from "../snapshot.js";
import { listPids, readLastPid } from "./files.js";

/** Tells which processes are new by their pids alone. */
export class Births {
  readonly #read: (pid: number) => ProcessFacts | undefined;
  #known = new Set<number>();
  #lastPids: (string | undefined)[] = [];

  constructor(read: (pid: number) => ProcessFacts | undefined) {
    this.#read = read;
  }

  skip(): void {
    this.#known = new Set(listPids());
  }

  next(): ProcessFacts[] {
    const lastPid = readLastPid();
    // Twice, because a process has its pid a moment before it shows in /proc.
    if (lastPid !== undefined && this.#lastPids[0] === lastPid && this.#lastPids[1] === lastPid) return [];
    this.#lastPids = [lastPid, this.#lastPids[0]];
    const before = this.#known;
    this.skip();
    return [...this.#known].filter((pid) => !before.has(pid)).flatMap((pid) => this.#read(pid) ?? []);
  }
}
