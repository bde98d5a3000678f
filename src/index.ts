// Everything exported here stays compatible for good.

export { InputError, LaunchError, ScanError } from "./errors.js";
export type { App, AppList, AppMember, AppQuery } from "./forest/apps.js";
export type { ProcessQuery, ProcessRow, ProcessTable } from "./forest/process-table.js";
export type {
  AgentReport,
  LeftoverReport,
  OrphanReport,
  ProcessReport,
  Report,
  SparedReport,
} from "./forest/report.js";
export type { KillFailure, KillResult, KillTarget, ReapResult } from "./kill/result.js";
export { type KillOptions, kill, type ReapOptions, reapOrphans } from "./library/killing.js";
export { analyze, queryApps, queryProcesses, takeSnapshot, type WatchOptions, watch } from "./library/reading.js";
export type { ProcessFacts, Snapshot } from "./scan/snapshot.js";
export type { CommandResult, ProcessHandle, StartOptions } from "./supervise/handle.js";
export { cleanUpOnExit } from "./supervise/on-exit.js";
export { checkLaunch, type LaunchPolicy } from "./supervise/policy.js";
export { ProcessRegistry, type RegistryOptions } from "./supervise/registry.js";
