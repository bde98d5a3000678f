import { catalogWith } from "../classify/catalog.js";
import { markerNames, pidMarkerNames } from "../classify/markers.js";
import { DEFAULT_READER_TIMEOUT_MS, type Settings } from "../settings/settings.js";
import { PLATFORM } from "./platform.js";
import type { Reader } from "./reader.js";

const NATIVE_READER = PLATFORM === "linux" ? "proc" : PLATFORM === "win32" ? "powershell" : "ps";

export async function openReader({
  reader = "auto",
  harnesses,
  readerTimeoutMs: timeoutMs = DEFAULT_READER_TIMEOUT_MS,
}: Settings): Promise<Reader> {
  switch (reader === "auto" ? NATIVE_READER : reader) {
    case "ps":
      return new (await import("./ps/reader.js")).PsReader(PLATFORM, { timeoutMs });
    case "powershell":
      return new (await import("./powershell/reader.js")).PowerShellReader({ timeoutMs });
    case "proc": {
      const catalog = catalogWith(harnesses);
      return new (await import("./proc/reader.js")).ProcReader({
        markers: markerNames(catalog),
        pidMarkers: pidMarkerNames(catalog),
        timeoutMs,
      });
    }
  }
}
