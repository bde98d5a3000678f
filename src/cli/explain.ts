import { explain } from "../forest/explain.js";
import { lookUp, parseTargetRef } from "../kill/target-ref.js";
import { renderExplanation } from "../render/explanation.js";
import type { CommonOptions } from "./options.js";
import { print, printJson, stdoutStyle, tell, warn } from "./output.js";
import { openSource } from "./source.js";

export async function explainCommand(pid: string, options: CommonOptions): Promise<number> {
  const ref = parseTargetRef(pid);
  const source = await openSource(options);
  const forest = await source.scan({
    skipHost: true,
    also: {
      nodes: (table) => [table.byPid.get(ref.pid) ?? []].flat(),
      details: ["user", "exe", "cwd", "streams", "ports"],
    },
  });
  warn(forest.snapshot.warnings);
  const found = lookUp(ref, forest.table);
  if (!found.node) {
    tell(`${pid}: ${found.error}`);
    return 1;
  }
  const explanation = explain(found.node, forest, options.redact);
  await (options.json
    ? printJson(explanation)
    : print(renderExplanation(explanation, stdoutStyle(forest.snapshot.home))));
  return 0;
}
