import { ScanError } from "../../errors.js";
import { Accounts } from "../accounts.js";
import type { Detail, Reader, ReaderOptions, Surroundings } from "../reader.js";
import type { ProcessFacts } from "../snapshot.js";
import { descriptorsOf } from "./descriptors.js";
import { markerReader, readCgroup, readKernelUnits, readMemory, readStream } from "./details.js";
import { listPids, readLink, readPathLink, readRecord } from "./files.js";
import { checkParents, sweepPipes } from "./pipes.js";
import { SocketTables } from "./sockets.js";
import { type KernelUnits, parseCommandLine, parseStat } from "./stat.js";
import { uidOf } from "./users.js";

/** Reads Linux's /proc. Every read is synchronous: these files are made in memory, and a thread pool only adds cost. */
export class ProcReader implements Reader {
  readonly platform = "linux";
  readonly probesCheaply = true;
  readonly readsStreams = true;
  readonly #accounts = new Accounts();
  readonly #units: KernelUnits;
  readonly #readMarkers: ReturnType<typeof markerReader>;

  constructor(options: ReaderOptions) {
    const units = readKernelUnits();
    if (!units) throw new ScanError("cannot read the process table: /proc is not mounted");
    // Its pids would not be the ones that our signals reach.
    if (readLink("/proc/self") !== String(process.pid))
      throw new ScanError("cannot read the process table: /proc belongs to another PID namespace");
    this.#units = units;
    this.#readMarkers = markerReader(options);
  }

  user(): string {
    return this.#accounts.ownName;
  }

  async list(): Promise<ProcessFacts[]> {
    const processes: ProcessFacts[] = [];
    for (const pid of listPids()) {
      const facts = this.#readStat(pid);
      if (!facts) continue;
      const text = facts.kernelThread ? "" : readRecord(`/proc/${pid}/cmdline`);
      if (text !== undefined) facts.argv = parseCommandLine(text);
      processes.push(facts);
    }
    return processes;
  }

  async probe(pids: readonly number[]): Promise<ProcessFacts[]> {
    return pids.flatMap((pid) => this.#readStat(pid) ?? []);
  }

  async inspect(detail: Detail, processes: readonly ProcessFacts[]): Promise<void> {
    const sockets = new SocketTables();
    for (const facts of processes) this.#readDetail(detail, facts, sockets);
    if (detail === "streams") checkParents(processes);
  }

  settlePipes(processes: readonly ProcessFacts[], surroundings: Surroundings): void {
    sweepPipes(processes, surroundings);
  }

  async openFiles(pids: readonly number[]): Promise<Map<number, string[]>> {
    return new Map(pids.map((pid) => [pid, descriptorsOf(pid)?.map(({ target }) => target) ?? []]));
  }

  #readStat(pid: number): ProcessFacts | undefined {
    const text = readRecord(`/proc/${pid}/stat`);
    return text ? parseStat(pid, text, this.#units) : undefined;
  }

  #readDetail(detail: Detail, facts: ProcessFacts, sockets: SocketTables): void {
    const { pid } = facts;
    switch (detail) {
      case "user": {
        const uid = uidOf(pid);
        facts.user = uid === undefined ? undefined : this.#accounts.nameOf(uid);
        break;
      }
      case "exe":
      case "cwd":
        facts[detail] = facts.kernelThread ? undefined : readPathLink(`/proc/${pid}/${detail}`);
        break;
      case "env":
        facts.env = this.#readMarkers(pid);
        break;
      case "stdinKind":
        facts.stdin ??= readStream(pid, 0);
        break;
      case "streams":
        facts.stdin = readStream(pid, 0, sockets);
        facts.stdout = readStream(pid, 1, sockets);
        break;
      case "service":
        facts.cgroup = readCgroup(pid);
        break;
      case "ports":
        facts.listens = sockets.portsOf(pid);
        break;
      case "memory":
        facts.memoryBytes = readMemory(facts);
        break;
    }
  }
}
