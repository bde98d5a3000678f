import { setFlagsFromString } from "node:v8";

/**
 * A scan is over before V8's optimising compiler has paid for itself: on a large table it adds a fifth to the CPU time.
 * Call this late, since Node can no longer use its cached code for the built-in modules that load afterwards.
 */
export function tuneForOneScan(): void {
  setFlagsFromString("--no-opt");
}
