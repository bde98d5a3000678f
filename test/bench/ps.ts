import { withMachine } from "./machine.js";
import { costsOf, recordRatio } from "./measure.js";

export async function ps(): Promise<void> {
  await withMachine({ processes: 10_000, orphansOn: "sockets" }, async (box) => {
    const { ours, theirs } = await costsOf(box, { ours: "agent-top ps", theirs: "ps aux" });
    recordRatio("ps, 10,000 rows: time", ours.wallMs, theirs.wallMs, 2, "ps aux");
  });
}
