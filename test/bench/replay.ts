import { writeFiles } from "../support/folder.js";
import { Namespace } from "../support/namespace.js";
import { CLOSED, INIT, type Row, snapshotOf } from "../support/table.js";
import { costsOf, recordRatio } from "./measure.js";

/** In every ten processes: an agent, a server behind npx, a tool, an orphan and bystanders. */
function tableOf(size: number) {
  const group = (pid: number): Row[] => [
    [pid, 1, "claude -p go"],
    [pid + 1, pid, `npm exec mcp-${pid}`],
    [pid + 2, pid + 1, `node /x/node_modules/.bin/mcp-${pid}`],
    [pid + 3, pid, "bash -c make"],
    [pid + 4, 1, `node /srv/mcp-server-${pid}.js`, CLOSED],
    [pid + 5, 1, `node web.js ${pid}`, { env: { CODEX_THREAD_ID: `${pid}` } }],
    ...[6, 7, 8, 9].map((offset): Row => [pid + offset, 1, `worker ${pid}`]),
  ];
  return snapshotOf([INIT, ...Array.from({ length: size / 10 }, (_, index) => group(10 * index + 10)).flat()]);
}

export async function replay(): Promise<void> {
  const box = new Namespace();
  await box.ready;
  writeFiles(box.home, { small: tableOf(10_000), large: tableOf(100_000) });
  const { small, large } = await costsOf(
    box,
    { small: "agent-top --json --from small", large: "agent-top --json --from large" },
    3,
  );
  await box.close();
  recordRatio("--from, 100,000 processes: time", large.wallMs, small.wallMs, 12, "10,000");
}
