import type { ConfiguredServers } from "../classify/configured.js";
import type { Table } from "../forest/table.js";
import type { ConfigSearch, FoundConfigs } from "./configs/client-configs.js";
import { percentBetween } from "./cpu.js";
import type { ProcessFacts } from "./snapshot.js";

export interface IndexedConfigs extends FoundConfigs {
  configured: ConfiguredServers;
}

const CONFIGS_STAY_FRESH_MS = 30_000;

/** What one scan of a watch hands to the next. It holds one scan's worth, so it does not grow. */
export class ScanHistory {
  table: Table | undefined;
  /** The processes whose figures are shown, and so must be current. */
  hot: ReadonlySet<number> = new Set();
  #cpu = new Map<number, Pick<ProcessFacts, "cpuSeconds" | "startId" | "startedAt">>();
  #listedAt = 0;
  #configs: { searched: Set<string>; readAt: number; found: IndexedConfigs } | undefined;

  remember(table: Table, measured: readonly ProcessFacts[], listedAt: number): void {
    this.table = table;
    this.#cpu = new Map(
      measured.map(({ pid, cpuSeconds, startId, startedAt }) => [pid, { cpuSeconds, startId, startedAt }]),
    );
    this.hot = new Set(this.#cpu.keys());
    this.#listedAt = listedAt;
  }

  /** CPU use since the last scan. */
  cpuPercentOf(facts: ProcessFacts, listedAt: number): number | undefined {
    return percentBetween(this.#cpu.get(facts.pid), facts, (listedAt - this.#listedAt) / 1000);
  }

  /** The configs from last time, unless they are old or there is a new project or agent to look at. */
  async configs(search: ConfigSearch, read: () => Promise<IndexedConfigs>): Promise<IndexedConfigs> {
    const wanted = [...search.directories, ...search.agents.map(({ id }) => id)];
    const last = this.#configs;
    if (
      last &&
      performance.now() - last.readAt < CONFIGS_STAY_FRESH_MS &&
      wanted.every((each) => last.searched.has(each))
    )
      return last.found;
    this.#configs = { searched: new Set(wanted), readAt: performance.now(), found: await read() };
    return this.#configs.found;
  }
}
