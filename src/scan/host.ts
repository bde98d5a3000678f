import { availableParallelism, freemem, hostname, totalmem } from "node:os";
import type { Host, Platform } from "./snapshot.js";

/** CPU load covers the time since the last call, or since boot on the first. */
export async function readHost(platform: Platform): Promise<Host> {
  const [{ currentLoad }, memory] = await Promise.all([
    import("systeminformation/cpu-current-load"),
    readMemory(platform),
  ]);
  const { currentLoad: load, cpus } = await currentLoad();
  return {
    name: hostname(),
    cores: cpus.length || availableParallelism(),
    cpuPercent: Number.isFinite(load) ? Math.round(load * 10) / 10 : undefined,
    memoryUsedBytes: memory.total - memory.available,
    memoryTotalBytes: memory.total,
  };
}

async function readMemory(platform: Platform): Promise<{ total: number; available: number }> {
  // On Windows systeminformation starts four PowerShells, for swap figures that are not shown.
  if (platform === "win32") return { total: totalmem(), available: freemem() };
  return (await import("systeminformation/mem")).mem();
}
