import { join, resolve } from "node:path";
import { InputError } from "../errors.js";
import { resolveExisting } from "../real-path.js";
import type { Source } from "../scan/source.js";
import { execute, type Manner } from "./execute.js";
import { dryRunOf, type Plan } from "./plan.js";
import { type KillRequest, planKill, reachOf } from "./plan-kill.js";
import { planReap, type ReapRequest } from "./plan-reap.js";
import type { KillResult, ReapResult } from "./result.js";

export interface Execution extends Manner {
  dryRun?: boolean;
}

// Both operations scan for themselves. Protection and verdicts never come from a caller, or from an earlier scan.

export async function killProcesses(source: Source, request: KillRequest & Execution): Promise<KillResult> {
  const forest = await source.scan({
    skipHost: true,
    also: { nodes: (table) => reachOf(request, table), details: ["user", "exe"] },
  });
  return carryOut(planKill(forest, request), source, request);
}

export async function reapOrphans(source: Source, request: ReapRequest & Execution): Promise<ReapResult> {
  const forest = await source.scan({ skipHost: true, allUsers: request.allUsers });
  const cwd = request.cwd !== undefined && source.reader ? workspacePathOf(request.cwd) : request.cwd;
  const plan = planReap(forest, { ...request, cwd });
  return { ...(await carryOut(plan, source, request)), remaining: plan.remaining };
}

export async function carryOut(plan: Plan, { reader }: Source, execution: Execution): Promise<KillResult> {
  if (execution.dryRun) return dryRunOf(plan);
  if (!reader) throw new InputError("a snapshot's processes cannot be signalled; add --dry-run to see the plan");
  if (reader.platform === "win32" && execution.escalate === false)
    throw new InputError("--no-escalate cannot be kept on Windows, which has no graceful stop");
  return execute(plan, reader, execution);
}

/** A workspace may be deleted before its clean-up runs, so only the part of the path that exists is resolved. */
function workspacePathOf(path: string): string {
  const { real, missing } = resolveExisting(resolve(path));
  return join(real, ...missing);
}
