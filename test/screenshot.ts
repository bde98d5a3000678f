// Draws docs/watch.svg from the real screen of `agent-top --watch`, with stand-in agents in a PID namespace.
import { writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { writeFiles } from "./support/folder.js";
import { Namespace } from "./support/namespace.js";
import { PROJECT } from "./support/run.js";
import { svgOf } from "./support/svg.js";

const [COLUMNS, ROWS] = [118, 27];

const box = new Namespace();
await box.ready;
const server = (name: string) => ({ command: "node", args: [`/srv/${name}.js`] });
writeFiles(box.home, {
  ".claude.json": { mcpServers: { docs: server("docs"), postgres: server("postgres"), browser: server("browser") } },
  // hold NAME MEGABYTES [BUSY]: a process that goes by NAME, holds memory, and works in bursts if BUSY is given.
  "bin/hold": `#!/usr/bin/env node
    const [, , title, megabytes, busy] = process.argv;
    process.title = title;
    globalThis.held = Buffer.alloc(megabytes * 1e6, 1);
    setInterval(() => { for (const end = Date.now() + (busy ? Math.random() * 600 : 0); Date.now() < end; ); }, 1000);`,
});
await box.detach(`chmod +x bin/hold; mkdir -p shop api site .claude/sessions
  session() { echo "{\\"sessionId\\":\\"$2\\",\\"name\\":\\"$3\\",\\"status\\":\\"$4\\"}" >.claude/sessions/$1.json; }
  mcp() { for name in "$@"; do echo "exec hold 'node /srv/$name.js' $((\${#name} * 15))"; done; }
  (
    cd shop; SERVERS="$(mcp docs postgres browser; echo 'exec hold "npm test" 200 busy')" claude & first=$!
    cd ../api; SERVERS="$(mcp docs postgres)" claude & second=$!
    cd ../site; SERVERS="$(mcp browser browser browser)" codex &
    cd ..; session $first 7c0e41d2 fix-checkout busy; session $second 1b9f03aa rate-limits waiting
    wait
  ) &
  sleep 1
  for name in browser browser postgres; do true | CLAUDECODE=1 hold "node /srv/$name.js" 150 & done
  (cd shop; CLAUDE_PID=99999 exec -a vite node -e 'process.title = "vite dev"; net.createServer().listen(0)') &
  sleep 1
  tmux -u -f /dev/null new-session -d -x ${COLUMNS} -y ${ROWS} "unshare --uts sh -c 'hostname buildbox; agent-top --watch'"`);
await sleep(14_000);
const { stdout } = await box.run("tmux -u capture-pane -p -e -N");
await box.close();
writeFileSync(`${PROJECT}docs/watch.svg`, svgOf(stdout, COLUMNS, ROWS));
