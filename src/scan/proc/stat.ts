import type { ProcessFacts } from "../snapshot.js";

export interface KernelUnits {
  bootedAt: number;
  pageBytes: number;
}

// USER_HZ is part of the kernel's interface, and is 100 on every architecture that Node runs on.
const TICKS_PER_SECOND = 100;
const KERNEL_THREAD_FLAG = 0x00200000;
const STATES: Record<string, string> = { R: "running", T: "stopped", t: "stopped", Z: "zombie", X: "zombie" };

/** Parses /proc/PID/stat. `field[n]` is field n + 3 of proc_pid_stat(5). */
export function parseStat(pid: number, text: string, units: KernelUnits): ProcessFacts | undefined {
  // The name may itself hold spaces and brackets.
  const nameEnd = text.lastIndexOf(")");
  const field = text.slice(nameEnd + 2).split(" ", 22);
  const startTicks = field[19];
  if (startTicks === undefined) return undefined;
  const threads = Number(field[17]);
  const state = STATES[field[0] ?? ""] ?? "sleeping";
  const facts: ProcessFacts = {
    pid,
    ppid: Number(field[1]),
    name: text.slice(text.indexOf("(") + 1, nameEnd),
    argv: undefined,
    startedAt: units.bootedAt + Number(startTicks) * (1000 / TICKS_PER_SECOND),
    startId: startTicks,
    // A process whose first thread has ended shows as a zombie while the others work on.
    state: state === "zombie" && threads > 1 ? "sleeping" : state,
    pgid: Number(field[2]),
    sid: Number(field[3]),
    tty: terminalName(Number(field[4])),
    threads,
    rssBytes: Number(field[21]) * units.pageBytes,
    cpuSeconds: (Number(field[11]) + Number(field[12])) / TICKS_PER_SECOND,
  };
  // A group led from outside our PID namespace reads as 0.
  if (field[5] === field[2] && facts.tty !== null) facts.foreground = true;
  if (Number(field[6]) & KERNEL_THREAD_FLAG) facts.kernelThread = true;
  return facts;
}

/** Splits /proc/PID/cmdline. A program that sets its title pads it with NULs, which are not arguments. */
export function parseCommandLine(text: string): string[] {
  const firstEnd = text.indexOf("\0");
  if (firstEnd < 0) return text ? [text] : [];
  const isPadded = text.endsWith("\0\0\0") || text.length === firstEnd + 2;
  let end = text.endsWith("\0") ? text.length - 1 : text.length;
  while (isPadded && text[end - 1] === "\0") end--;
  return text.slice(0, end).split("\0");
}

function terminalName(device: number): string | null {
  if (device === 0) return null;
  const major = (device >> 8) & 0xfff;
  const minor = (device & 0xff) | ((device >> 12) & 0xfff00);
  if (major >= 136 && major <= 143) return `pts/${(major - 136) * 256 + minor}`;
  if (major === 4) return minor < 64 ? `tty${minor}` : `ttyS${minor - 64}`;
  return `${major}:${minor}`;
}
