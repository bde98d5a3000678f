import { setTimeout as sleep } from "node:timers/promises";
import { withMachine } from "./machine.js";
import { cpuMsOf, median, record, recordRatio, residentMegabytesOf } from "./measure.js";

const WARM_UP_MS = 15_000;
const MEASURE_MS = 30_000;
const TICKS = 10_000;

/** Both programs draw on a terminal of the same size, at the same time. */
export async function watch(): Promise<void> {
  for (const processes of [1000, 10_000]) {
    await withMachine({ processes, orphansOn: "sockets" }, async (box) => {
      await box.detach(
        "for command in 'top -d 1' 'agent-top --watch'; do tmux -u -f /dev/null new-session -d -x 120 -y 40 \"exec $command\"; done",
      );
      const pids = (await box.run("tmux list-panes -a -F '#{pane_pid}'")).stdout.trim().split("\n").map(Number);
      await sleep(WARM_UP_MS);
      const before = await cpuMsOf(box, pids);
      await sleep(MEASURE_MS);
      const [top = 0, ours = 0] = (await cpuMsOf(box, pids)).map(
        (after, index) => (after - (before[index] ?? 0)) / (MEASURE_MS / 1000),
      );
      recordRatio(`--watch, ${processes.toLocaleString("en")} processes: CPU a second`, ours, top, 0.5, "top -d 1");
    });
  }
}

export async function endurance(): Promise<void> {
  await withMachine({ processes: 1000, orphansOn: "sockets" }, async (box) => {
    await box.detach(`while :; do (exec -a claude bash -c "(exec -a mcp-$RANDOM sleep 0.5) & sleep 0.3; true") & sleep 0.1; done &
      tmux -u -f /dev/null new-session -d -x 120 -y 40 'exec agent-top --watch --interval 1ms --count ${TICKS}'`);
    const pid = Number((await box.run("tmux list-panes -F '#{pane_pid}'")).stdout);
    const samples: number[] = [];
    for (let size = await residentMegabytesOf(box, pid); size > 0; size = await residentMegabytesOf(box, pid)) {
      samples.push(size);
      await sleep(1000);
    }
    const quarter = (index: number) =>
      median(samples.slice((samples.length * index) / 4, (samples.length * (index + 1)) / 4));
    record(
      "--watch, 10,000 ticks with churn: last quarter's memory",
      quarter(3) / quarter(1),
      1.05,
      "× second quarter's",
    );
    record(
      "--watch, 10,000 ticks with churn: most memory",
      Math.max(...samples),
      100,
      "MB",
      `over ${samples.length} s`,
    );
  });
}
