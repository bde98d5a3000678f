import type { Namespace } from "../support/namespace.js";
import { quoted } from "../support/namespace.js";

export interface Cost {
  cpuMs: number;
  wallMs: number;
}

/** The median cost of each command. They take turns, so that a slow moment of the machine hits them all. */
export async function costsOf<Name extends string>(
  box: Namespace,
  commands: Record<Name, string>,
  rounds = 9,
): Promise<Record<Name, Cost>> {
  const names = Object.keys(commands) as Name[];
  const timed = names.map((name) => `time ${commands[name]} >/dev/null 2>&1`).join("\n");
  const { stderr } = await box.run(`TIMEFORMAT='%3U %3S %3R'; for round in $(seq ${rounds}); do ${timed}\ndone`);
  const samples = stderr
    .trim()
    .split("\n")
    .map((line) => line.split(" ").map((seconds) => Number(seconds) * 1000));
  const costOf = (index: number): Cost => {
    const own = samples.filter((_, line) => line % names.length === index);
    return {
      cpuMs: median(own.map(([user = 0, system = 0]) => user + system)),
      wallMs: median(own.map(([, , wall = 0]) => wall)),
    };
  };
  return Object.fromEntries(names.map((name, index) => [name, costOf(index)])) as Record<Name, Cost>;
}

/** The most memory that a run of the program held, in MB. */
export async function peakMemoryOf(box: Namespace, args: string): Promise<number> {
  const hook = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';
  const { stderr } = await box.run(`node --import ${quoted(hook)} "$PROJECT/dist/bin.js" ${args} >/dev/null`);
  return (Number(stderr.trim().split("\n").at(-1)) * 1024) / 1e6;
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

/** Prints one result. A miss makes the whole run exit 1. */
export function record(work: string, value: number, bar: number, unit: string, detail = ""): void {
  const isMet = value <= bar;
  if (!isMet) process.exitCode = 1;
  console.log(
    `${isMet ? "ok  " : "MISS"}  ${work.padEnd(58)} ${value.toFixed(2).padStart(7)} ${unit} (bar ${bar})  ${detail}`,
  );
}

export function recordRatio(work: string, ours: number, theirs: number, bar: number, of: string): void {
  record(work, ours / theirs, bar, `× ${of}`, `${ours.toFixed(1)} against ${theirs.toFixed(1)} ms`);
}

/** The CPU time so far of each process, with all its threads and finished children. */
export async function cpuMsOf(box: Namespace, pids: number[]): Promise<number[]> {
  const { stdout } = await box.run(`cat ${pids.map((pid) => `/proc/${pid}/stat`).join(" ")}`);
  const ticksIn = (stat: string) =>
    stat
      .slice(stat.lastIndexOf(")") + 2)
      .split(" ")
      .slice(11, 15)
      .map(Number);
  return stdout
    .trim()
    .split("\n")
    .map((stat) => ticksIn(stat).reduce((a, b) => a + b) * 10);
}

/** 0 once the process is gone. */
export async function residentMegabytesOf(box: Namespace, pid: number): Promise<number> {
  return (Number(/VmRSS:\s+(\d+)/.exec((await box.run(`cat /proc/${pid}/status`)).stdout)?.[1] ?? 0) * 1024) / 1e6;
}
