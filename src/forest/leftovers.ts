import type { Harness } from "../classify/harness.js";
import { isFromShellTool, runTagsOf } from "../classify/markers.js";
import { hasExited, startIdOf } from "../scan/identity.js";
import { isAdoptersOwnChild } from "./adopters.js";
import type { Owner, Owners } from "./owners.js";
import { serviceOf } from "./services.js";
import { isDetached, type Node, type Table } from "./table.js";

/** A detached job that an agent's shell tool, or a command under `agent-top run`, started. */
export interface Leftover {
  top: Node;
  harness: Harness | undefined;
  owner: Owner;
}

export function identifyLeftover(
  top: Node,
  table: Table,
  owners: Owners,
  harnesses: readonly Harness[],
): Leftover | undefined {
  const { env } = top.facts;
  if (!env || !isDetached(top) || hasExited(top.facts) || top.isObserver || isAdoptersOwnChild(top) || serviceOf(top))
    return undefined;
  const found: Leftover[] = harnesses
    .filter((harness) => isFromShellTool(env, harness))
    .map((harness) => ({ top, harness, owner: owners.of(top, harness) }));
  const run = runOwnerOf(top, table);
  // A run's tag is exact, so once that run is over it settles what a harness's markers leave open.
  const settled =
    run?.state === "gone"
      ? found.map((each) => (each.owner.state === "unknown" ? { ...each, owner: run } : each))
      : found;
  if (run) settled.push({ top, harness: found[0]?.harness, owner: run });
  // With agents inside agents, the job is unowned only when all of them are gone.
  return (
    settled.find(({ owner }) => owner.state === "alive") ??
    settled.find(({ owner }) => owner.state === "unknown") ??
    settled[0]
  );
}

/** The supervisor of the runs that this process is tagged with. A tag is `PID@startId/serial`. */
export function runOwnerOf(node: Node, table: Table): Owner | undefined {
  const tags = runTagsOf(node.facts.env).map((tag) => /^(\d+)@([^/]+)\//.exec(tag));
  if (tags.length === 0) return undefined;
  for (const tag of tags) {
    const supervisor = table.byPid.get(Number(tag?.[1]));
    if (supervisor && !hasExited(supervisor.facts) && startIdOf(supervisor.facts) === tag?.[2])
      return { state: "alive", node: supervisor };
  }
  return { state: tags.includes(null) ? "unknown" : "gone" };
}
