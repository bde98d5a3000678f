import { expect, test, vi } from "vitest";
import { ScanError } from "../../src/errors.js";
import { RollingTable } from "../../src/scan/proc/rolling-table.js";
import type { ProcessFacts } from "../../src/scan/snapshot.js";
import { snapshotSource } from "../../src/scan/source.js";
import { watchTicks } from "../../src/scan/watch.js";
import { INIT, snapshotOf } from "../support/table.js";

function machineOf(size: number) {
  const processes = new Map<number, ProcessFacts>();
  for (let pid = 1; pid <= size; pid++) processes.set(pid, { pid, ppid: 1, name: "idle", startId: "1", rssBytes: 100 });
  const read = vi.fn((pid: number) => structuredClone(processes.get(pid)));
  const table = new RollingTable(read, read);
  const tick = (hot: number[] = []) =>
    new Map(table.refresh([...processes.keys()], new Set(hot)).map((facts) => [facts.pid, facts]));
  tick();
  return { processes, read, tick };
}

test("a tick reads a tenth of the table, and every exec or reused pid shows within ten", () => {
  const { processes, read, tick } = machineOf(100);
  for (const facts of processes.values()) Object.assign(facts, facts.pid % 2 ? { name: "other" } : { startId: "2" });
  read.mockClear();
  const last = Array.from({ length: 10 }, () => tick()).at(-1);
  expect(read).toHaveBeenCalledTimes(100);
  expect(last).toEqual(processes);
});

test("a new process, an exit and the children that it strands show in the next tick", () => {
  const { processes, tick } = machineOf(1);
  processes.set(24, { pid: 24, ppid: 1, name: "parent" }).set(25, { pid: 25, ppid: 24, name: "child" });
  expect(tick().get(25)?.ppid).toBe(24);
  tick();
  processes.set(25, { pid: 25, ppid: 1, name: "child" }).delete(24);
  expect(tick()).toEqual(processes);
});

test("the figures of a hot row are current, and its PSS follows its RSS", () => {
  const { processes, tick } = machineOf(1);
  Object.assign(tick().get(1) ?? {}, { memoryBytes: 60 });
  Object.assign(processes.get(1) ?? {}, { rssBytes: 130, cpuSeconds: 2 });
  expect(tick([1]).get(1)).toMatchObject({ memoryBytes: 90, cpuSeconds: 2 });
});

test("a failed scan is a tick, the loop goes on, and it scans only when asked", async () => {
  const source = snapshotSource(snapshotOf([INIT]), {});
  const scan = vi.spyOn(source, "scan").mockRejectedValueOnce(new ScanError("ps failed"));
  const ticks = watchTicks(source, { intervalMs: 0 });
  expect((await ticks.next()).value).toMatchObject({ error: { message: "ps failed" } });
  expect((await ticks.next()).value).toMatchObject({ report: { agents: [] } });
  await new Promise((resolve) => setTimeout(resolve, 20));
  expect(scan).toHaveBeenCalledTimes(2);
});
