import type { ProcessFacts, Stream } from "../snapshot.js";

type Read = (pid: number) => ProcessFacts | undefined;

/** Every row is read again once in this many ticks, which bounds how long an exec or a reused pid goes unseen. */
const TICKS_PER_ROUND = 10;
/** PSS takes a walk of the page tables, and a pipe sweep one of all descriptors, so they are redone less often. */
const TICKS_PER_SLOW_ROUND = 60;

/** A process table that is kept up to date for a fraction of the cost of reading it. */
export class RollingTable {
  readonly sweptPipes = new Map<string, Stream["peer"]>();
  readonly #readStat: Read;
  readonly #readRow: Read;
  #rows = new Map<number, ProcessFacts>();
  /** New in the last tick, and so perhaps caught between fork and exec. */
  #young = new Set<number>();
  #tick = 0;

  constructor(readStat: Read, readRow: Read) {
    this.#readStat = readStat;
    this.#readRow = readRow;
  }

  /** A row that is read again is a new object, without the costly details of the old one. */
  refresh(pids: number[], hot: ReadonlySet<number>): ProcessFacts[] {
    if (++this.#tick % TICKS_PER_SLOW_ROUND === 0) this.sweptPipes.clear();
    const stale = this.#unsettledBy(new Set(pids), hot);
    const rows = new Map<number, ProcessFacts>();
    this.#young = new Set();
    for (const pid of pids) {
      const old = this.#rows.get(pid);
      if (!old && this.#tick > 1) this.#young.add(pid);
      const isDue = !old || stale.has(pid) || (pid + this.#tick) % TICKS_PER_ROUND === 0;
      const row = isDue ? this.#reread(pid, old) : old;
      if (row) rows.set(pid, row);
    }
    this.#rows = rows;
    return [...rows.values()];
  }

  /** Updates the figures of the hot rows, and gives the pids whose rows can no longer be trusted. */
  #unsettledBy(present: ReadonlySet<number>, hot: ReadonlySet<number>): Set<number> {
    const stale = new Set<number>();
    for (const [pid, row] of this.#rows) {
      // An exit changes the parents of its children, and closes the stdin of everything below them.
      if (!present.has(pid) || stale.has(row.ppid) || (hot.has(pid) && !updateFigures(row, this.#readStat(pid))))
        stale.add(pid);
    }
    for (const pid of this.#young) stale.add(pid);
    return stale;
  }

  #reread(pid: number, old: ProcessFacts | undefined): ProcessFacts | undefined {
    const row = this.#readRow(pid);
    const keepsMemory = (pid + this.#tick) % TICKS_PER_SLOW_ROUND !== 0 && !this.#young.has(pid);
    if (row && old && keepsMemory && isSameProgram(old, row)) row.memoryBytes = estimateMemory(old, row);
    return row;
  }
}

function isSameProgram(old: ProcessFacts, now: ProcessFacts): boolean {
  return now.startId === old.startId && now.name === old.name;
}

/** False if more than its figures has changed. */
function updateFigures(row: ProcessFacts, now: ProcessFacts | undefined): boolean {
  if (
    !now ||
    !isSameProgram(row, now) ||
    now.ppid !== row.ppid ||
    (now.state === "zombie") !== (row.state === "zombie")
  )
    return false;
  row.memoryBytes = estimateMemory(row, now);
  row.rssBytes = now.rssBytes;
  row.cpuSeconds = now.cpuSeconds;
  row.threads = now.threads;
  row.state = now.state;
  row.foreground = now.foreground;
  return true;
}

/** Memory that a process gains or frees is nearly all its own, so PSS moves as RSS does. */
function estimateMemory({ memoryBytes, rssBytes = 0 }: ProcessFacts, now: ProcessFacts): number | undefined {
  const estimate = memoryBytes === undefined ? 0 : memoryBytes + (now.rssBytes ?? 0) - rssBytes;
  return estimate > 0 ? estimate : undefined;
}
