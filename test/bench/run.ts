import { setTimeout as sleep } from "node:timers/promises";
import { withMachine } from "./machine.js";
import { costsOf, cpuMsOf, record } from "./measure.js";

const MEASURE_MS = 20_000;

export async function run(): Promise<void> {
  await withMachine({ processes: 1000, orphansOn: "sockets" }, async (box) => {
    const { ours, bare } = await costsOf(box, { ours: "agent-top run -- true", bare: "/bin/true" });
    record("run -- true, 1,000 processes: added CPU", ours.cpuMs - bare.cpuMs, 150, "ms");

    // The command forks five times a second, as a busy agent does.
    await box.detach("agent-top run -- bash -c 'while :; do sleep 0.2; done' & echo $! >supervisor");
    const pids = [Number((await box.run("cat supervisor")).stdout)];
    await sleep(5000);
    const [before = 0] = await cpuMsOf(box, pids);
    await sleep(MEASURE_MS);
    const [after = 0] = await cpuMsOf(box, pids);
    record("a long run, 1,000 processes: CPU", ((after - before) / MEASURE_MS) * 100, 1, "% of a core");
  });
}
