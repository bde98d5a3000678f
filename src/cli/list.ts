import { catalogWith } from "../classify/catalog.js";
import { InputError } from "../errors.js";
import { describeForest } from "../forest/describe.js";
import type { Report } from "../forest/report.js";
import { type View, viewOf } from "../forest/view.js";
import type { Style } from "../render/style.js";
import type { Settings } from "../settings/settings.js";
import type { CommonOptions } from "./options.js";
import { print, printJson, stdoutStyle, warn } from "./output.js";
import { openSource, sampleOf } from "./source.js";

export interface ListOptions extends CommonOptions, View {
  tree?: boolean;
  watch?: boolean;
  interval?: number;
  count?: number;
  readOnly?: boolean;
}

export async function list(options: ListOptions): Promise<number> {
  const source = await openSource(options);
  checkHarnesses(options, source.settings);
  if (options.watch) return (await import("./watch.js")).watch(source, options);
  if (options.interval ?? options.count ?? options.readOnly)
    throw new InputError("--interval, --count and --read-only need --watch");
  const forest = await source.scan({ sampleMs: sampleOf(options) });
  const report = viewOf(describeForest(forest, options.redact), options);
  warn(report.warnings);
  if (options.json) await printJson(report);
  else await print((await rendererFor(options))(report, stdoutStyle(forest.snapshot.home)));
  return 0;
}

export async function rendererFor({ tree }: ListOptions): Promise<(report: Report, style: Style) => string> {
  return tree ? (await import("../render/tree.js")).renderTrees : (await import("../render/listing.js")).renderListing;
}

function checkHarnesses({ harness }: View, settings: Settings): void {
  const known = catalogWith(settings.harnesses).map(({ id }) => id);
  const unknown = harness?.find((id) => !known.includes(id));
  if (unknown !== undefined)
    throw new InputError(`--harness: unknown agent '${unknown}'. The known ones are ${known.join(", ")}.`);
}
