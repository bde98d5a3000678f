import { expect, test } from "vitest";
import { invocationOf } from "../../src/classify/invocation.js";
import { splitSimpleCommand, splitWindows, wordsOf } from "../../src/classify/words.js";

test.each([
  ["node --max-old-space-size=4096 -r dotenv/config app.js a", "script", "app.js", "a"],
  ["python3.12 -u -X utf8 -m pkg.server --x", "module", "pkg.server", "--x"],
  ["python -umpkg a", "module", "pkg", "a"],
  ["npx -y -p @scope/pkg@1.2 tool a", "package", "tool", "a"],
  ["npm exec @scope/pkg@latest -- --flag", "package", "@scope/pkg", "--flag"],
  ["pnpm dlx pkg", "package", "pkg", ""],
  ["bun x pkg@2", "package", "pkg", ""],
  ["bun run --cwd /p server.ts", "script", "server.ts", ""],
  ["deno run -A npm:pkg@1 a", "package", "pkg", "a"],
  ["uvx --from pkg==1.0 --python 3.12 tool a", "package", "tool", "a"],
  ["uvx pkg[cli]>=2", "package", "pkg", ""],
  ["uv --directory /p run --with httpx python -m weather", "module", "weather", ""],
  ["python /usr/bin/pipx run pkg", "package", "pkg", ""],
  ["npx tsx watch src/a.ts", "script", "src/a.ts", ""],
  ["node /p/node_modules/tsx/dist/cli.mjs a.ts", "script", "a.ts", ""],
  ["docker run --rm -it -e KEY -v /a:/b --name mcp ghcr.io/o/img:1 stdio", "image", "ghcr.io/o/img", "stdio"],
  ["docker run -d o/img", "program", "docker", "run -d o/img"],
  ["env -u A B=1 timeout -k 5 1h java -cp x -jar s.jar", "script", "s.jar", ""],
  ["npm --prefix /p run dev", "task", "dev", ""],
  ["npm install pkg", "program", "npm", "install pkg"],
  ["node -e mcp", "none", "", ""],
  ["python -c mcp", "none", "", ""],
])("%s runs a %s", (line, form, target, args) => {
  const invocation = invocationOf(line.split(" "));
  expect([invocation.form, invocation.target, invocation.args.join(" ")]).toEqual([form, target, args]);
});

test.each([
  [`exec "my tool" 'a b' c\\ d 2>/dev/null`, ["exec", "my tool", "a b", "c d"]],
  ["a | b", undefined],
  ["cd x && b", undefined],
  ["a 'x; y'", ["a", "x; y"]],
])("the shell script %s", (script, words) => {
  expect(splitSimpleCommand(script)).toEqual(words);
});

test("Windows quoting", () => {
  expect(splitWindows(String.raw`"C:\Program Files\a.exe"  b\\c "d\"e" "f\\" ""`)).toEqual([
    String.raw`C:\Program Files\a.exe`,
    String.raw`b\\c`,
    'd"e',
    "f\\",
    "",
  ]);
  expect(splitWindows(String.raw`C:\My Tools\a.exe x`, String.raw`C:\My Tools\a.exe`)).toEqual([
    String.raw`C:\My Tools\a.exe`,
    "x",
  ]);
});

test.each([
  [
    "node /Users/d/Library/Application Support/Claude/My Ext/index.js a",
    ["node", "/Users/d/Library/Application Support/Claude/My Ext/index.js", "a"],
  ],
  ["node /opt/homebrew/bin/codex exec src/a.ts", ["node", "/opt/homebrew/bin/codex", "exec", "src/a.ts"]],
  ["/usr/bin/vim notes/node x", ["/usr/bin/vim", "notes/node", "x"]],
])("the flat line %s", (commandLine, words) => {
  expect(wordsOf({ name: "node", commandLine }, "darwin")).toEqual(words);
});
