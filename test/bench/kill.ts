import { Namespace } from "../support/namespace.js";
import { median, record } from "./measure.js";

export async function kill(): Promise<void> {
  const box = new Namespace();
  await box.ready;
  const seconds: number[] = [];
  for (let round = 0; round < 5; round++) {
    await box.detach(
      "rm -f top; (for i in $(seq 1000); do sleep 3600 & done; echo $BASHPID >top; wait) & until [ -s top ]; do sleep 0.2; done",
    );
    const { code, stderr } = await box.run("TIMEFORMAT=%3R; time agent-top kill --tree $(cat top) >/dev/null");
    if (code !== 0) throw new Error(stderr);
    seconds.push(Number(stderr));
  }
  await box.close();
  record("kill --tree, 1,000 willing processes: time", median(seconds), 1, "s");
}
