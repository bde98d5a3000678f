// Started by `cleanUpOnExit`, to end the runs of a process that is exiting.
import { readFileSync } from "node:fs";
import { Scanner } from "./scan/scanner.js";
import type { Settings } from "./settings/settings.js";
import { endRuns } from "./supervise/end-runs.js";
import type { EndOptions } from "./supervise/handle.js";
import { type RunMarks, updateMarks } from "./supervise/membership.js";
import { readRows } from "./supervise/tracker.js";

const { runs, settings, ...manner }: EndOptions & { runs: RunMarks[]; settings?: Settings } = JSON.parse(
  readFileSync(0, "utf8"),
);

void Scanner.open(settings).then(async (scanner) => {
  const rows = await readRows(scanner.reader, runs, true);
  await endRuns(
    scanner,
    runs.map((marks) => updateMarks(marks, rows)),
    manner,
  );
});
