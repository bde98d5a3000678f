import type { ConfiguredServers } from "../classify/configured.js";
import type { Table } from "../forest/table.js";
import type { ConfigSearch, FoundConfigs } from "./configs/client-configs.js";
import { percentBetween } from "./cpu.js";
import { idOf } from "./identity.js";
import type { ProcessFacts } from "./snapshot.js";

export interface IndexedConfigs extends FoundConfigs {
  configured: ConfiguredServers;
}

const STAYS_FRESH_MS = 30_000;

/** What one scan of a watch hands to the next. It holds one scan's worth, so it does not grow. */
export class ScanHistory {
  table: Table | undefined;
  /** The processes whose figures are shown, and so must be current. */
  hot: ReadonlySet<number> = new Set();
  #cpu = new Map<number, Pick<ProcessFacts, "cpuSeconds" | "startId" | "startedAt">>();
  #listedAt = 0;
  #detailsReadAt = performance.now();
  #configs: { searched: Set<string>; readAt: number; found: IndexedConfigs } | undefined;

  remember(table: Table, measured: readonly ProcessFacts[], listedAt: number): void {
    this.table = table;
    this.#cpu = new Map(
      measured.map(({ pid, cpuSeconds, startId, startedAt }) => [pid, { cpuSeconds, startId, startedAt }]),
    );
    this.hot = new Set(this.#cpu.keys());
    this.#listedAt = listedAt;
  }

  /** For a reader that can only list everything: keeps the costly details of the rows that have not changed. */
  carryOver(rows: ProcessFacts[]): ProcessFacts[] {
    if (performance.now() - this.#detailsReadAt > STAYS_FRESH_MS) {
      this.#detailsReadAt = performance.now();
      return rows;
    }
    return rows.map((row) => {
      const old = this.table?.byPid.get(row.pid)?.facts;
      const isSame = old && idOf(old) === idOf(row) && old.ppid === row.ppid && old.commandLine === row.commandLine;
      return isSame ? Object.assign(old, row, { exe: old.exe }) : row;
    });
  }

  /** CPU use since the last scan. */
  cpuPercentOf(facts: ProcessFacts, listedAt: number): number | undefined {
    return percentBetween(this.#cpu.get(facts.pid), facts, (listedAt - this.#listedAt) / 1000);
  }

  /** The configs from last time, unless they are old or there is a new project or agent to look at. */
  async configs(search: ConfigSearch, read: () => Promise<IndexedConfigs>): Promise<IndexedConfigs> {
    const wanted = [...search.directories, ...search.agents.map(({ id }) => id)];
    const last = this.#configs;
    if (last && performance.now() - last.readAt < STAYS_FRESH_MS && wanted.every((each) => last.searched.has(each)))
      return last.found;
    this.#configs = { searched: new Set(wanted), readAt: performance.now(), found: await read() };
    return this.#configs.found;
  }
}
