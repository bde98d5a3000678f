import { expect } from "vitest";
import { outcomeOf, PROJECT } from "../support/run.js";
import { type Sandbox, test } from "../support/sandbox.js";

/** Runs the body of an async function inside the sandbox, with the built library as `lib`, and gives what it returns. */
function evaluate<Result = unknown>(box: Sandbox, body: string): Promise<Result> {
  box.write({
    "script.mjs": `import * as lib from ${JSON.stringify(`${PROJECT}dist/index.mjs`)};
      import { setTimeout as sleep } from "node:timers/promises";
      console.log(JSON.stringify(await (async () => { ${body} })()));`,
  });
  return box.json("node --expose-gc script.mjs");
}

test("importing it has no side effect, and its surface is the documented one", async ({ box }) => {
  box.write({
    "script.mjs": `const state = () => JSON.stringify([process.eventNames().map(String), Object.keys(globalThis), process.env]);
      const before = state();
      const lib = await import(${JSON.stringify(`${PROJECT}dist/index.mjs`)});
      console.log(JSON.stringify([state() === before, Object.keys(lib).join(" ")]));`,
  });
  expect(await box.json("node script.mjs")).toEqual([
    true,
    "InputError LaunchError ProcessRegistry ScanError analyze checkLaunch cleanUpOnExit kill queryApps queryProcesses reapOrphans takeSnapshot watch",
  ]);
});

test("snapshot, analyse, watch, query, kill and reap", async ({ box }) => {
  await box.detach("SERVERS='named mcp-files' claude & true | named mcp-leaked &");
  await box.pids(/^mcp-/, 2);
  const result = await evaluate(
    box,
    `
    const snapshot = await lib.takeSnapshot({ sampleMs: 0 });
    const report = await lib.analyze(snapshot);
    let watched;
    for await (watched of lib.watch({ intervalMs: 10 })) break;
    return {
      orphans: [report, watched].map(({ orphans }) => orphans[0].server),
      rows: (await lib.queryProcesses({ process: "mcp-" })).counts.shown,
      apps: (await lib.queryApps({ query: "claude", snapshot })).apps,
      kill: await lib.kill([report.agents[0].id, 99999, 1], { tree: true }),
      reap: await lib.reapOrphans(),
      errors: await Promise.all([lib.kill(-1), lib.analyze({}), lib.reapOrphans({ snapshot })].map((call) => call.catch((error) => error instanceof lib.InputError))),
    };`,
  );
  expect(result).toMatchObject({
    ...{ orphans: ["mcp-leaked", "mcp-leaked"], rows: 2, apps: [{ count: 2 }], errors: [true, true, true] },
    kill: { killed: { length: 2 }, failed: [{ reason: "not-found" }, { reason: "protected" }] },
    reap: { killed: { length: 1 } },
  });
});

test("a failed command keeps its output and its code, apart and streamed", async ({ box }) => {
  const result = await evaluate(
    box,
    `
    const registry = new lib.ProcessRegistry({ bufferBytes: 8 });
    let streamed = "";
    const handle = await registry.start("bash", ["-c", "seq 9; printf '\\\\xe6\\\\x97' >&2; sleep 0.1; printf '\\\\xa5' >&2; exit 3"], { onStderr: (text) => { streamed += text; } });
    const found = [registry.get(handle.id), registry.get(handle.pid), ...registry.running()].every((each) => each === handle);
    return { found, ...(await handle.done), streamed, last: handle.stdout.lastLines(2), running: registry.running().length, all: registry.list().length,
      missing: await registry.start("no-such-program").catch((error) => error.reason) };`,
  );
  expect(result).toMatchObject({
    found: true,
    state: "exited",
    exitCode: 3,
    stdout: "6\n7\n8\n9\n",
    stderr: "日",
    streamed: "日",
    last: ["8", "9"],
    running: 0,
    all: 1,
    missing: "not-found",
  });
});

test("time-outs can be extended and reset, and an AbortSignal ends a command", async ({ box }) => {
  const states = await evaluate(
    box,
    `
    const registry = new lib.ProcessRegistry();
    const start = (options) => registry.start("bash", ["-c", "named victim & wait"], options);
    const extended = await start({ timeoutMs: 300 });
    extended.extendTimeout(60_000);
    const reset = await start({ timeoutMs: 300 });
    reset.resetTimeout(60_000);
    const controller = new AbortController();
    const aborted = await start({ signal: controller.signal });
    await (await start({ timeoutMs: 400 })).done;
    controller.abort();
    await aborted.done;
    const before = registry.list().map(({ state }) => state);
    await registry.kill(extended.pid);
    await registry.close();
    return [before, (await reset.done).state, await start().catch((error) => error.message)];`,
  );
  expect(states).toEqual([["running", "running", "killed", "timed-out"], "killed", "this registry is closed"]);
  expect(await box.find(/^victim/)).toEqual([]);
});

test("the sweep ends what finished commands left, and nothing of a running one", async ({ box }) => {
  const left = await evaluate(
    box,
    `
    const registry = new lib.ProcessRegistry({ sweepIntervalMs: 100 });
    const names = async () => (await lib.queryProcesses({ process: "job-" })).processes.map(({ program }) => program);
    await registry.start("bash", ["-c", "setsid -f bash -c 'named job-kept'; named idle"]);
    const finished = await registry.start("bash", ["-c", "setsid -f bash -c 'named job-swept'; until [ -e go ]; do sleep 0.02; done"]);
    while ((await names()).length < 2) await sleep(20);
    await registry.start("touch", ["go"]);
    await finished.done;
    while ((await names()).length > 1) await sleep(20);
    const left = await names();
    await registry.close();
    return left;`,
  );
  expect(left).toEqual(["job-kept"]);
});

test("a child that prints 1 GB does not grow the registry's memory", async ({ box }) => {
  const { grown, kept } = await evaluate<{ grown: number; kept: number }>(
    box,
    `
    const registry = new lib.ProcessRegistry();
    const used = async () => { gc(); await sleep(50); gc(); return process.memoryUsage().heapUsed + process.memoryUsage().arrayBuffers; };
    const before = await used();
    const { stdout } = await (await registry.start("head", ["-c", "1000000000", "/dev/zero"])).done;
    return { grown: (await used()) - before, kept: stdout.length };`,
  );
  expect(kept).toBe(100_000);
  expect(grown).toBeLessThan(5e6);
});

test.for([
  ["exit", 7],
  ["crash", 1],
  ["SIGTERM", 143],
  ["SIGINT", 130],
] as const)("cleanUpOnExit covers %s, and keeps the exit code", async ([ending, code], { box }) => {
  const outcome = outcomeOf(box.spawn(`node $FIXTURES/registry-host.mjs ${ending}`));
  await box.pids(/^victim/, 2);
  await box.run("touch go");
  expect((await outcome).code).toBe(code);
  expect(await box.find(/^victim/)).toEqual([]);
});
