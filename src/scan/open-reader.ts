import type { Harness } from "../classify/harness.js";
import { markerNames, pidMarkerNames } from "../classify/markers.js";
import { ProcReader } from "./proc/reader.js";
import type { Reader } from "./reader.js";

export async function openReader(harnesses: readonly Harness[]): Promise<Reader> {
  return new ProcReader({ markers: markerNames(harnesses), pidMarkers: pidMarkerNames(harnesses), timeoutMs: 0 });
}
