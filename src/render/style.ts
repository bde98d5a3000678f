import picocolors from "picocolors";

export type Colors = ReturnType<typeof picocolors.createColors>;

export interface Style {
  /** Infinite in a pipe, where nothing is cut. */
  width: number;
  colors: Colors;
  /** Shown as `~` in paths. */
  home?: string;
}

interface Output {
  isTTY?: boolean;
  columns?: number;
}

export function styleFor(output: Output, env: NodeJS.ProcessEnv, home?: string): Style {
  const width =
    (output.isTTY && output.columns) || Number(env.COLUMNS) || (output.isTTY ? 80 : Number.POSITIVE_INFINITY);
  return { width, colors: picocolors.createColors(wantsColor(output, env)), home };
}

/** picocolors' own guess turns colour on for `CI` and for `FORCE_COLOR=0`. */
function wantsColor({ isTTY }: Output, { FORCE_COLOR, NO_COLOR, TERM }: NodeJS.ProcessEnv): boolean {
  if (NO_COLOR) return false;
  if (FORCE_COLOR) return FORCE_COLOR !== "0" && FORCE_COLOR !== "false";
  return isTTY === true && TERM !== "dumb";
}
