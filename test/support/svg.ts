const [CELL_WIDTH, LINE_HEIGHT, MARGIN] = [8.4, 19, 14];
const [INK, PAPER] = ["#d8dee9", "#1b1f27"];
const COLORS = [PAPER, "#ef6b73", "#9ece6a", "#e5c07b", "#6cb6ff", "#c792ea", "#5ccfe6", INK];

interface Pen {
  color?: string;
  bold?: boolean;
  dim?: boolean;
  inverse?: boolean;
}

/** A picture of what `tmux capture-pane -e` printed. */
export function svgOf(screen: string, columns: number, rows: number): string {
  const shapes: string[] = [];
  let pen: Pen = {};
  for (const [row, line] of screen.split("\n").entries()) {
    let column = 0;
    for (const part of line.split("\x1b")) {
      const [, codes, text = ""] = /^(?:\[([\d;]*)m)?(.*)$/.exec(part) ?? [];
      for (const code of codes?.split(";") ?? []) pen = changed(pen, Number(code));
      shapes.push(...shapesOf(text, column, row, pen));
      column += text.length;
    }
  }
  const [width, height] = [Math.round(columns * CELL_WIDTH + 2 * MARGIN), rows * LINE_HEIGHT + 2 * MARGIN];
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="14">
<title>The screen of agent-top --watch</title>
<rect width="${width}" height="${height}" rx="8" fill="${PAPER}"/>
${shapes.join("\n")}
</svg>
`;
}

function changed(pen: Pen, code: number): Pen {
  if (code >= 30 && code <= 39) return { ...pen, color: COLORS[code - 30] };
  const changes: Record<number, Pen> = {
    1: { bold: true },
    2: { dim: true },
    7: { inverse: true },
    22: { bold: false, dim: false },
    27: { inverse: false },
  };
  return code === 0 ? {} : { ...pen, ...changes[code] };
}

/** Each word is placed on its own, so that the columns line up in any font. */
function shapesOf(text: string, column: number, row: number, { color = INK, bold, dim, inverse }: Pen): string[] {
  const [x, top] = [(at: number) => (MARGIN + (column + at) * CELL_WIDTH).toFixed(1), MARGIN + row * LINE_HEIGHT];
  const widthOf = (part: string) => (part.length * CELL_WIDTH).toFixed(1);
  const style = `fill="${inverse ? PAPER : color}"${bold ? ' font-weight="bold"' : ""}${dim ? ' opacity="0.6"' : ""}`;
  const words = [...text.matchAll(/\S+/g)].map(({ 0: word, index }) => {
    const escaped = word.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
    return `<text x="${x(index)}" y="${top + 14}" textLength="${widthOf(word)}" ${style}>${escaped}</text>`;
  });
  const bar = `<rect x="${x(0)}" y="${top}" width="${widthOf(text)}" height="${LINE_HEIGHT}" fill="${color}"/>`;
  return inverse && text ? [bar, ...words] : words;
}
