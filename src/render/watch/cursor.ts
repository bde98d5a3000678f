/** A selection in a list that changes. It follows the process, and keeps its row only when that process is gone. */
export class Cursor {
  index = 0;
  #id: string | undefined;
  #firstShown = 0;

  follow(rows: readonly { id: string }[]): void {
    const found = rows.findIndex(({ id }) => id === this.#id);
    this.moveTo(found < 0 ? this.index : found, rows);
  }

  moveTo(index: number, rows: readonly { id: string }[]): void {
    this.index = Math.max(0, Math.min(index, rows.length - 1));
    this.#id = rows[this.index]?.id ?? this.#id;
  }

  /** The first line to show, scrolled no further than it takes to have `selectedLine` in view. */
  scroll(selectedLine: number, lineCount: number, height: number): number {
    const wanted = this.index === 0 ? 0 : Math.min(this.#firstShown, selectedLine, Math.max(0, lineCount - height));
    this.#firstShown = Math.max(wanted, selectedLine - height + 1);
    return this.#firstShown;
  }
}
