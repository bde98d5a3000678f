import { Classifier } from "../classify/classifier.js";
import { ConfiguredServers } from "../classify/configured.js";
import { messageOf, ScanError } from "../errors.js";
import { isAgent } from "../forest/agents.js";
import { type Forest, growForest } from "../forest/forest.js";
import { isDetached, linkTable } from "../forest/table.js";
import type { Settings } from "../settings/settings.js";
import { type ConfigSearch, readClientConfigs } from "./configs/client-configs.js";
import { lifetimeCpu, sampleCpu } from "./cpu.js";
import { EvidenceGatherer } from "./evidence.js";
import { type IndexedConfigs, ScanHistory } from "./history.js";
import { currentLoad, readHost } from "./host.js";
import { openReader } from "./open-reader.js";
import { foldersOf } from "./platform.js";
import type { Reader } from "./reader.js";
import { SessionReader } from "./sessions/reader.js";
import type { Platform, Snapshot } from "./snapshot.js";
import { EVERY_PROCESS, type ScanRequest, type Source } from "./source.js";

export const DEFAULT_SAMPLE_MS = 200;

/** Scans this machine: cheap facts of every process, then costly ones of the few that matter. */
export class Scanner implements Source {
  readonly settings: Settings;
  readonly platform: Platform;
  readonly reader: Reader;
  readonly #classifier: Classifier;
  readonly #evidence: EvidenceGatherer;
  readonly #folders = foldersOf();

  readonly #sessions: SessionReader;
  readonly #history: ScanHistory | undefined;

  constructor(reader: Reader, settings: Settings, history?: ScanHistory) {
    this.#history = history;
    this.#sessions = new SessionReader(reader, this.#folders.home);
    this.settings = settings;
    this.platform = reader.platform;
    this.reader = reader;
    this.#classifier = new Classifier(reader.platform, settings.harnesses);
    this.#evidence = new EvidenceGatherer(reader);
  }

  static async open(settings: Settings = {}): Promise<Scanner> {
    return new Scanner(await openReader(settings), settings);
  }

  async forWatching(): Promise<Source> {
    const reader = await openReader(this.settings);
    // No reader is shown, so nothing can be signalled on the strength of these scans.
    const scanner = new Scanner(reader, this.settings, new ScanHistory());
    return {
      settings: this.settings,
      platform: this.platform,
      scan: (request) => scanner.scan(request),
      forWatching: () => this.forWatching(),
    };
  }

  async scan(request: ScanRequest = {}): Promise<Forest> {
    try {
      return await this.#scan(request);
    } catch (error) {
      throw error instanceof ScanError
        ? error
        : new ScanError(`cannot read the process table: ${messageOf(error)}`, { cause: error });
    }
  }

  async #scan({ sampleMs = 0, allUsers, skipHost, also }: ScanRequest): Promise<Forest> {
    const { reader, settings } = this;
    const classifier = this.#classifier;
    const history = this.#history;
    const rows = history
      ? (reader.refresh?.(history.hot) ?? history.carryOver(await reader.list()))
      : await reader.list();
    if (rows.length === 0) throw new ScanError("cannot read the process table: it came back empty");
    const listedAt = performance.now();
    const snapshot: Snapshot = {
      version: 1,
      platform: reader.platform,
      takenAt: Date.now(),
      user: reader.user(),
      home: this.#folders.home,
      observer: {
        ...(rows.find(({ pid }) => pid === process.pid) ?? { pid: process.pid, ppid: process.ppid }),
        name: "agent-top",
        argv: undefined,
        commandLine: undefined,
      },
      processes: rows.filter(({ pid }) => pid !== process.pid),
    };

    const table = linkTable(snapshot, classifier, history?.table);
    const search = await this.#evidence.forIdentification(table, classifier);
    const { servers, warnings, configured } = await (history?.configs(search, () => this.#readConfigs(search)) ??
      this.#readConfigs(search));
    snapshot.configuredServers = servers;
    await this.#evidence.forConfigMatching(table, configured);

    const options = { settings, allUsers, prepared: { classifier, table, configured } };
    const draft = growForest(snapshot, options);
    await this.#evidence.forVerdicts(draft);
    const members = draft.trees.flatMap((tree) => tree.members);
    const others = also?.nodes(table) ?? [];
    await this.#evidence.read(members, "user", "exe", "cwd", "memory");
    await this.#evidence.read(others, ...(also?.details ?? []));
    if (also === EVERY_PROCESS) await this.#evidence.read(others.filter(isDetached), "service");

    await this.#sessions.read(members.filter(isAgent));

    const measured = [...new Set([...members, ...others])].map(({ facts }) => facts);
    const hasBaseline = history?.table !== undefined;
    const samples = sampleMs > 0 && !hasBaseline;
    // The first reading only starts the host's own sample.
    if (samples && !skipHost) await currentLoad();
    if (samples) await sampleCpu(reader, measured, sampleMs, listedAt);
    else
      for (const facts of measured)
        facts.cpuPercent = history?.cpuPercentOf(facts, listedAt) ?? lifetimeCpu(facts, snapshot.takenAt);
    history?.remember(table, measured, listedAt);
    if (!skipHost) snapshot.host = await readHost(reader.platform, samples || hasBaseline ? "current" : "lifetime");
    snapshot.warnings = [...warnings, ...(reader.warnings ?? [])];
    return growForest(snapshot, options);
  }

  async #readConfigs(search: ConfigSearch): Promise<IndexedConfigs> {
    const found = await readClientConfigs(this.#classifier.harnesses, this.#folders, search);
    return { ...found, configured: new ConfiguredServers([...(this.settings.servers ?? []), ...found.servers]) };
  }
}
