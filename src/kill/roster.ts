import { hasExited, startIdOf } from "../scan/identity.js";
import type { Reader } from "../scan/reader.js";
import type { ProcessFacts } from "../scan/snapshot.js";
import type { PlannedTarget } from "./plan.js";
import type { KillFailure } from "./result.js";
import { send } from "./signals.js";

export interface Member extends PlannedTarget {
  /** Absent while it is alive and ours to end. */
  fate?: "killed" | KillFailure;
  signals: Set<NodeJS.Signals>;
  /** We stopped it, and have not continued it yet. */
  isHeld: boolean;
}

/** The targets of a kill in progress. Every signal goes through here, and through its check of identity. */
export class Roster {
  /** Parents before their children. */
  readonly members: Member[] = [];
  readonly #reader: Reader;

  constructor(reader: Reader, targets: readonly PlannedTarget[]) {
    this.#reader = reader;
    for (const target of targets) this.add(target);
  }

  add(target: PlannedTarget): Member {
    const member = { ...target, signals: new Set<NodeJS.Signals>(), isHeld: false };
    this.members.push(member);
    return member;
  }

  get alive(): Member[] {
    return this.members.filter(({ fate }) => fate === undefined);
  }

  /** Signals each of these in turn, if it is still the process that was planned. */
  async signal(members: readonly Member[], signal: NodeJS.Signals): Promise<void> {
    // Where a check means starting a program, one check has to serve for all.
    const batches = this.#reader.probesCheaply ? members.map((member) => [member]) : [members];
    for (const batch of batches) {
      for (const member of await this.recheck(batch)) {
        const { pid } = member.facts;
        const delivery = send(pid, signal);
        if (delivery === "gone") member.fate = "killed";
        else if (delivery === "denied")
          member.fate = { pid, reason: "permission", error: "not permitted to signal it" };
        else member.signals.add(signal);
        if (signal === "SIGSTOP" || signal === "SIGCONT" || signal === "SIGKILL")
          member.isHeld = signal === "SIGSTOP" && delivery === "sent";
      }
    }
  }

  /** Reads these afresh, settles those that are gone, and returns the rest. */
  async recheck(members: readonly Member[]): Promise<Member[]> {
    const unsettled = members.filter(({ fate }) => fate === undefined);
    if (unsettled.length === 0) return [];
    const current = new Map(
      (await this.#reader.probe(unsettled.map(({ facts }) => facts.pid))).map((facts) => [facts.pid, facts]),
    );
    for (const member of unsettled) update(member, current.get(member.facts.pid));
    return unsettled.filter(({ fate }) => fate === undefined);
  }

  /** The last resort, with no check of identity: a stray SIGCONT does less harm than a process left stopped. */
  releaseUnchecked(): void {
    for (const member of this.alive.filter(({ isHeld }) => isHeld)) {
      send(member.facts.pid, "SIGCONT");
      member.isHeld = false;
    }
  }
}

function update(member: Member, now: ProcessFacts | undefined): void {
  if (now && startIdOf(now) === startIdOf(member.facts) && !hasExited(now)) {
    member.facts = { ...member.facts, state: now.state, foreground: now.foreground };
    return;
  }
  const wasReplaced = now !== undefined && startIdOf(now) !== startIdOf(member.facts) && member.signals.size === 0;
  member.fate = wasReplaced
    ? { pid: now.pid, reason: "identity-changed", error: "another process has its pid now" }
    : "killed";
}
