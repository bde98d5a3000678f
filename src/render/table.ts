import Table from "cli-table3";
import { type Column, fitColumns, GAP } from "./columns.js";
import type { Style } from "./style.js";

// cli-table3 takes quadratic time, so it gets a long table in pieces of the same widths.
const ROWS_AT_A_TIME = 50;
const BORDERS =
  "top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid";
const chars = { ...Object.fromEntries(BORDERS.split(" ").map((border) => [border, ""])), middle: GAP };

export function drawTable<Row>(columns: Column<Row>[], rows: readonly Row[], style: Style): string[] {
  const { widths, aligns, cells } = fitColumns(columns, rows, style);
  const lines: string[] = [];
  for (let start = 0; start < cells.length; start += ROWS_AT_A_TIME) {
    const table = new Table({
      chars,
      colWidths: [...widths],
      colAligns: aligns,
      style: { head: [], border: [], "padding-left": 0, "padding-right": 0 },
    });
    table.push(...cells.slice(start, start + ROWS_AT_A_TIME));
    lines.push(
      ...table
        .toString()
        .split("\n")
        .map((line) => line.trimEnd()),
    );
  }
  return lines;
}
