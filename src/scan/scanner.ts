import { Classifier } from "../classify/classifier.js";
import { ConfiguredServers } from "../classify/configured.js";
import { failScan, ScanError } from "../errors.js";
import { isAgent } from "../forest/agents.js";
import { type Forest, growForest } from "../forest/forest.js";
import { isDetached, linkTable } from "../forest/table.js";
import type { Settings } from "../settings/settings.js";
import { type ConfigSearch, readClientConfigs } from "./configs/client-configs.js";
import { lifetimeCpu, sampleCpu } from "./cpu.js";
import { EvidenceGatherer } from "./evidence.js";
import { type IndexedConfigs, ScanHistory, type Survey } from "./history.js";
import { currentLoad, readHost } from "./host.js";
import { openReader } from "./open-reader.js";
import { foldersOf } from "./platform.js";
import type { Reader } from "./reader.js";
import { SessionReader } from "./sessions/reader.js";
import type { Platform, ProcessFacts, Snapshot } from "./snapshot.js";
import { EVERY_PROCESS, type ScanRequest, type Source, type Watched } from "./source.js";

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

  async forWatching(): Promise<Watched> {
    const reader = await openReader(this.settings);
    const scanner = new Scanner(reader, this.settings, new ScanHistory());
    return { scan: (request) => scanner.scan(request), close: () => reader.close?.() };
  }

  scan(request: ScanRequest = {}): Promise<Forest> {
    return this.#scan(request).catch(failScan);
  }

  async #scan(request: ScanRequest): Promise<Forest> {
    const { reader } = this;
    const history = this.#history;
    const { sampleMs = 0, skipHost } = request;
    const rows = await (history?.rowsFrom(reader) ?? reader.list(request.among));
    const [takenAt, listedAt] = [Date.now(), performance.now()];
    if (rows.length === 0 && !request.among) throw new ScanError("cannot read the process table: it came back empty");

    const expired = history?.expiredDetails() ?? [];
    this.#evidence.forget(expired);
    const last = history?.last;
    const survey = last?.rows === rows && expired.length === 0 ? last : await this.#survey(rows, takenAt, request);
    if (survey === last) await this.#sessions.read(survey.agents);

    const samples = sampleMs > 0 && !last;
    // The first reading only starts the host's own sample.
    if (samples && !skipHost) await currentLoad();
    if (samples) await sampleCpu(reader, survey.measured, sampleMs, listedAt);
    else
      for (const facts of survey.measured)
        facts.cpuPercent = history?.cpuPercentOf(facts, listedAt) ?? lifetimeCpu(facts, takenAt);
    history?.remember(survey, listedAt);
    const host = skipHost
      ? undefined
      : await readHost(reader.platform, samples || last ? "current" : "lifetime", history?.recentHost);
    history?.rememberHost(host);
    return { ...survey.forest, snapshot: { ...survey.forest.snapshot, takenAt, host } };
  }

  async #survey(rows: ProcessFacts[], takenAt: number, { allUsers, also }: ScanRequest): Promise<Survey> {
    const { reader, settings } = this;
    const [classifier, evidence] = [this.#classifier, this.#evidence];
    const self = rows.find(({ pid }) => pid === process.pid) ?? { pid: process.pid, ppid: process.ppid };
    const snapshot: Snapshot = {
      version: 1,
      platform: reader.platform,
      takenAt,
      user: reader.user(),
      home: this.#folders.home,
      observer: { ...self, name: "agent-top", argv: undefined, commandLine: undefined },
      processes: rows.filter((facts) => facts !== self),
    };
    const table = linkTable(snapshot, classifier, this.#history?.last?.forest.table);
    const search = await evidence.forIdentification(table, classifier);
    const { servers, warnings, configured } = await (this.#history?.configs(search, () => this.#readConfigs(search)) ??
      this.#readConfigs(search));
    await evidence.forConfigMatching(table, configured);

    const options = { settings, allUsers, prepared: { classifier, table, configured } };
    const draft = growForest(snapshot, options);
    await evidence.forVerdicts(draft);
    const members = draft.trees.flatMap((tree) => tree.members);
    const others = also?.nodes(table) ?? [];
    await evidence.read(members, "user", "exe", "cwd", "memory");
    await evidence.read(others, ...(also?.details ?? []));
    if (also === EVERY_PROCESS) await evidence.read(others.filter(isDetached), "service");
    const agents = members.filter(isAgent);
    await this.#sessions.read(agents);

    snapshot.configuredServers = servers;
    snapshot.warnings = [...warnings, ...(reader.warnings ?? [])];
    return {
      rows,
      agents,
      forest: growForest(snapshot, options),
      measured: [...new Set([...members, ...others])].map(({ facts }) => facts),
    };
  }

  async #readConfigs(search: ConfigSearch): Promise<IndexedConfigs> {
    const found = await readClientConfigs(this.#classifier.harnesses, this.#folders, search);
    return { ...found, configured: new ConfiguredServers([...(this.settings.servers ?? []), ...found.servers]) };
  }
}
