import { type Population, withMachine } from "./machine.js";
import { costsOf, peakMemoryOf, record, recordRatio } from "./measure.js";

const LISTING = "--json --sample 0";

const SCENES: [string, Population, number][] = [
  ["1,000 processes", { processes: 1000, orphansOn: "sockets" }, 2.2],
  ["10,000 processes", { processes: 10_000, orphansOn: "sockets" }, 0.7],
  ["10,000, orphans on pipes", { processes: 10_000, orphansOn: "pipes" }, 1.5],
  ["10,000, all children of pid 1", { processes: 10_000, orphansOn: "sockets", allAdopted: true }, 1],
];

export async function listing(): Promise<void> {
  for (const [scene, population, bar] of SCENES) {
    await withMachine(population, async (box) => {
      const { ours, ps } = await costsOf(box, { ours: `agent-top ${LISTING}`, ps: "ps aux" });
      recordRatio(`${LISTING}, ${scene}: CPU`, ours.cpuMs, ps.cpuMs, bar, "ps aux");
      record(`${LISTING}, ${scene}: memory`, await peakMemoryOf(box, LISTING), 150, "MB");
    });
  }
}
