import { catalogWith } from "../classify/catalog.js";
import { Classifier } from "../classify/classifier.js";
import { ConfiguredServers } from "../classify/configured.js";
import { messageOf, ScanError } from "../errors.js";
import { type Forest, growForest } from "../forest/forest.js";
import { linkTable } from "../forest/table.js";
import type { Settings } from "../settings/settings.js";
import { readClientConfigs } from "./configs/client-configs.js";
import { lifetimeCpu, sampleCpu } from "./cpu.js";
import { EvidenceGatherer } from "./evidence.js";
import { currentLoad, readHost } from "./host.js";
import { openReader } from "./open-reader.js";
import { foldersOf } from "./platform.js";
import type { Reader } from "./reader.js";
import type { Platform, Snapshot } from "./snapshot.js";
import type { ScanRequest, Source } from "./source.js";

export const DEFAULT_SAMPLE_MS = 200;

/** Scans this machine: cheap facts of every process, then costly ones of the few that matter. */
export class Scanner implements Source {
  readonly settings: Settings;
  readonly platform: Platform;
  readonly reader: Reader;
  readonly #classifier: Classifier;
  readonly #evidence: EvidenceGatherer;
  readonly #folders = foldersOf();

  constructor(reader: Reader, settings: Settings) {
    this.settings = settings;
    this.platform = reader.platform;
    this.reader = reader;
    this.#classifier = new Classifier(reader.platform, settings.harnesses);
    this.#evidence = new EvidenceGatherer(reader);
  }

  static async open(settings: Settings = {}): Promise<Scanner> {
    return new Scanner(await openReader(catalogWith(settings.harnesses)), settings);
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
    const rows = await reader.list();
    const snapshot: Snapshot = {
      version: 1,
      platform: reader.platform,
      takenAt: Date.now(),
      user: reader.user(),
      home: this.#folders.home,
      observer: rows.find(({ pid }) => pid === process.pid),
      processes: rows.filter(({ pid }) => pid !== process.pid),
    };
    if (!snapshot.observer)
      throw new ScanError("cannot read the process table: it does not even hold agent-top itself");
    snapshot.observer.argv = snapshot.observer.commandLine = undefined;

    const table = linkTable(snapshot, classifier);
    const configs = await readClientConfigs(
      classifier.harnesses,
      this.#folders,
      await this.#evidence.forIdentification(table, classifier),
    );
    snapshot.configuredServers = configs.servers;
    snapshot.warnings = configs.warnings;
    const configured = new ConfiguredServers([...(settings.servers ?? []), ...configs.servers]);
    await this.#evidence.forConfigMatching(table, configured);

    const options = { settings, allUsers, prepared: { classifier, table, configured } };
    const draft = growForest(snapshot, options);
    await this.#evidence.forVerdicts(draft);
    const members = draft.trees.flatMap((tree) => tree.members);
    const others = also?.nodes(table) ?? [];
    await this.#evidence.read(members, "user", "exe", "cwd", "memory");
    await this.#evidence.read(others, ...(also?.details ?? []));

    const measured = [...new Set([...members, ...others])].map(({ facts }) => facts);
    // The first reading only starts the host's own sample.
    if (sampleMs > 0 && !skipHost) await currentLoad();
    if (sampleMs > 0) await sampleCpu(reader, measured, sampleMs);
    else for (const facts of measured) facts.cpuPercent = lifetimeCpu(facts, snapshot.takenAt);
    if (!skipHost) snapshot.host = await readHost(reader.platform, sampleMs > 0 ? "current" : "lifetime");
    return growForest(snapshot, options);
  }
}
