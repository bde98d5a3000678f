import { readRecord } from "./files.js";

/** The effective uid. The owner of /proc/PID would be cheaper, but is root for a process that hides its memory. */
export function uidOf(pid: number): number | undefined {
  const [, uid] = /^Uid:\s+\d+\s+(\d+)/m.exec(readRecord(`/proc/${pid}/status`, "latin1") ?? "") ?? [];
  return uid === undefined ? undefined : Number(uid);
}
