import { setTimeout as sleep } from "node:timers/promises";
import type { Reader } from "../scan/reader.js";
import { DEFAULT_GRACE_MS } from "../settings/duration.js";
import { withSignalsHeld } from "./hold-signals.js";
import { Newcomers } from "./newcomers.js";
import { dryRunOf, type Plan } from "./plan.js";
import type { KillResult } from "./result.js";
import { type Member, Roster } from "./roster.js";

export interface Manner {
  /** Sent first. Defaults to SIGTERM. */
  signal?: NodeJS.Signals;
  /** Send SIGKILL at once. */
  force?: boolean;
  /** False means never to send SIGKILL. */
  escalate?: boolean;
  graceMs?: number;
  /** Called again and again during the grace period. */
  onWait?: (alive: number, remainingMs: number) => void;
}

// A process in an uninterruptible sleep neither stops nor dies until it wakes.
const STOP_WAIT_MS = 250;
const DEATH_WAIT_MS = 3000;
const MOST_WALKS = 50;

/** Carries out a plan. It resolves once every target is gone or has failed, and leaves nothing stopped. */
export async function execute(plan: Plan, reader: Reader, manner: Manner = {}): Promise<KillResult> {
  if (plan.targets.length === 0) return { ...dryRunOf(plan), dryRun: false };
  const execution = new Executor(plan, reader);
  const { signal = "SIGTERM", force = signal === "SIGKILL", escalate = true, graceMs = DEFAULT_GRACE_MS } = manner;
  if (reader.platform === "win32") await execution.terminate();
  else {
    if (!force) await execution.askToEnd(signal, graceMs, manner.onWait);
    if (force || (escalate && execution.roster.alive.length > 0)) await execution.kill();
  }

  const { members } = execution.roster;
  const killed = members.filter(({ fate }) => fate === "killed");
  const failures = members.flatMap(({ fate, facts: { pid }, signals }) => {
    const error = signals.has("SIGKILL")
      ? "still there after SIGKILL; it may be waiting on a disk or a network mount"
      : `still running after ${signal}`;
    return fate === "killed" ? [] : (fate ?? { pid, reason: "survived" as const, error });
  });
  return {
    ...dryRunOf(plan),
    dryRun: false,
    targets: members.map(({ target }) => target),
    killed: killed.map(({ facts }) => facts.pid),
    forced: killed.filter(({ signals }) => signals.has("SIGKILL")).map(({ facts }) => facts.pid),
    failed: [...plan.failed, ...failures],
  };
}

class Executor {
  readonly roster: Roster;
  readonly #newcomers: Newcomers;
  readonly #pollMs: number;

  constructor(plan: Plan, reader: Reader) {
    this.roster = new Roster(reader, plan.targets);
    this.#newcomers = new Newcomers(plan, reader, this.roster);
    this.#pollMs = reader.probesCheaply ? 10 : 100;
  }

  async askToEnd(signal: NodeJS.Signals, graceMs: number, onWait: Manner["onWait"]): Promise<void> {
    const { roster } = this;
    // If the foreground of a terminal stopped, its shell would take the terminal back, and its handlers would hang.
    const ask = () => this.#whileFrozen(({ facts }) => !facts.foreground, signal);
    await ask();
    const deadline = performance.now() + graceMs;
    let nextWalk = 0;
    for (let pause = this.#pollMs; ; pause = Math.min(pause * 1.5, this.#pollMs * 10)) {
      const asked = await roster.recheck(roster.alive.filter(({ signals }) => signals.has(signal)));
      if (asked.length === 0 || performance.now() >= nextWalk) {
        const walkStart = performance.now();
        await this.#newcomers.find();
        // Walking takes a quarter of the time at most, however large the table is.
        nextWalk = performance.now() + Math.max(50, 3 * (performance.now() - walkStart));
      }
      const remainingMs = deadline - performance.now();
      if (remainingMs <= 0 || (await roster.recheck(roster.alive)).length === 0) return;
      // What a handler starts is part of its cleaning up, so that is asked to end only once the handlers are done.
      if (asked.length === 0) await ask();
      onWait?.(roster.alive.length, remainingMs);
      await sleep(Math.min(pause, remainingMs));
    }
  }

  async kill(): Promise<void> {
    await this.#whileFrozen(() => true, "SIGKILL");
    await this.#until(() => false, this.roster.alive, DEATH_WAIT_MS);
  }

  /** Windows can neither stop a process nor ask it to end. Parents go first, so that they start nothing new. */
  async terminate(): Promise<void> {
    let next = this.roster.alive;
    for (let walk = 0; next.length > 0 && walk < MOST_WALKS; walk++) {
      await this.roster.signal(next, "SIGKILL");
      next = await this.#newcomers.find();
    }
    await this.#until(() => false, this.roster.alive, DEATH_WAIT_MS);
  }

  /** Stops the trees, so that nothing can fork away, and signals them while they hold still. */
  #whileFrozen(mayStop: (member: Member) => boolean, signal: NodeJS.Signals): Promise<void> {
    const { roster } = this;
    const release = () => roster.releaseUnchecked();
    return withSignalsHeld(async () => {
      try {
        let next = roster.alive.filter(({ withChildren }) => withChildren);
        for (let walk = 0; walk < MOST_WALKS; walk++) {
          const stopping = next.filter(mayStop);
          await roster.signal(stopping, "SIGSTOP");
          await this.#until(({ facts }) => facts.state === "stopped", stopping, STOP_WAIT_MS);
          next = await this.#newcomers.find();
          if (!next.some(mayStop)) break;
        }
        // Children first: if a parent exits while its group has stopped members, the kernel hangs up the whole group.
        await roster.signal(roster.alive.reverse(), signal);
        // One that was stopped before we came has to be continued too, or it cannot act on the signal.
        if (signal !== "SIGKILL")
          await roster.signal(
            roster.alive.filter(({ isHeld, facts }) => isHeld || facts.state === "stopped").reverse(),
            "SIGCONT",
          );
      } finally {
        release();
      }
    }, release);
  }

  /** Waits until each of these is gone or done. */
  async #until(isDone: (member: Member) => boolean, members: Member[], limitMs: number): Promise<void> {
    const deadline = performance.now() + limitMs;
    let waiting = members;
    for (let pause = 1; ; pause = Math.min(pause * 2, this.#pollMs * 5)) {
      waiting = (await this.roster.recheck(waiting)).filter((member) => !isDone(member));
      if (waiting.length === 0 || performance.now() >= deadline) return;
      await sleep(pause);
    }
  }
}
