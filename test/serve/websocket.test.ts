import { once } from "node:events";
import { expect, onTestFinished, test, vi } from "vitest";
import { snapshotSource } from "../../src/scan/source.js";
import { READ_TOKEN, refusal, serveSnapshot, TOKEN } from "../support/api.js";
import { INIT, type Row, snapshotOf } from "../support/table.js";

const errorOf = (...expected: Parameters<typeof refusal>) => ({ type: "error", ...refusal(...expected).body });

test("a subscription gives the state at once and after each scan, until it is ended", async () => {
  const { api } = await serveSnapshot({ intervalMs: 5 });
  const { ask, next, messages } = await api.connect(READ_TOKEN);
  await ask({ type: "subscribe", channel: "processes" });
  await ask({ type: "subscribe", channel: "agents" });
  const apps = (await api.get("/api/processes")).body;
  for (let event = 0; event < 3; event++) {
    expect((await next(({ type }) => type === "process_list")).data).toEqual(apps);
    expect((await next(({ type }) => type === "agent_list")).data).toMatchObject({ orphans: [{ pid: 30 }] });
  }
  expect(await ask({ type: "unsubscribe", channel: "processes" })).toMatchObject({ result: { channels: ["agents"] } });
  messages.length = 0;
  await expect.poll(() => messages.length).toBeGreaterThan(2);
  expect(new Set(messages.map(({ type }) => type))).toEqual(new Set(["agent_list"]));
});

test("the handshake needs the token and a known sender", async () => {
  const { api } = await serveSnapshot();
  await expect(api.connect(null)).rejects.toThrow("401");
  await expect(api.connect("wrong")).rejects.toThrow("401");
  await expect(api.connect(null, {}, ["agent-top", "bearer.wrong"])).rejects.toThrow("401");
  await expect(api.connect(TOKEN, { origin: "https://other.example" })).rejects.toThrow("403");
  await expect(api.connect(TOKEN, { headers: { host: "other.example" } })).rejects.toThrow("403");
  const browser = await api.connect(null, { origin: "https://dash.example" }, [`bearer.${TOKEN}`, "agent-top"]);
  expect(browser.socket.protocol).toBe("agent-top");
});

test.for(["kill", "reap", "focus", "launch"])("%s needs its grant and the main token", async (type) => {
  const ungranted = await (await serveSnapshot()).api.connect();
  expect(await ungranted.ask({ type })).toMatchObject(errorOf(403, "not-granted", "--allow"));
  const reader = await (await serveSnapshot({ grants: ["kill", "focus", "launch"] })).api.connect(READ_TOKEN);
  expect(await reader.ask({ type })).toMatchObject(errorOf(403, "not-granted", "only reads"));
});

test("a malformed message gets an error, and the connection goes on", async () => {
  const { socket, ask, next } = await (await serveSnapshot({ grants: ["kill"] })).api.connect();
  for (const text of ["{", "null", '{"type":"reap","id":{}}']) {
    socket.send(text);
    expect(await next(({ id }) => id === null)).toMatchObject(errorOf(400, "bad-request"));
  }
  expect(await ask({ type: "constructor" })).toMatchObject(errorOf(400, "bad-request", /^type: /));
  expect(await ask({ type: "subscribe", channel: "all" })).toMatchObject(errorOf(400, "bad-request", /^channel: /));
  expect(await ask({ type: "kill", pid: 1, dryRun: true })).toMatchObject({
    type: "result",
    result: { count: 0, failed: [{ pid: 1, reason: "protected" }] },
  });
});

test("a message past 64 KB closes the connection", async () => {
  const { socket } = await (await serveSnapshot()).api.connect();
  socket.send("x".repeat(65_537));
  expect((await once(socket, "close"))[0]).toBe(1009);
});

test("a client that stops reading is dropped, and the others go on", async () => {
  const rows = Array.from({ length: 2000 }, (_, index): Row => [index + 2, 1, `program-${index}`]);
  const { api, log } = await serveSnapshot({ intervalMs: 20 }, snapshotSource(snapshotOf([INIT, ...rows]), {}));
  const [stalled, reading] = [await api.connect(), await api.connect()];
  for (const { ask } of [stalled, reading]) await ask({ type: "subscribe", channel: "processes" });
  stalled.socket.pause();
  await expect.poll(() => log).toEqual(["127.0.0.1 dropped: it has stopped reading"]);
  expect(await reading.ask({ type: "unsubscribe", channel: "processes" })).toMatchObject({ type: "result" });
});

test("so is one that is sent nothing, once it misses a heartbeat", async () => {
  vi.useFakeTimers({ toFake: ["setInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  const { api, log } = await serveSnapshot();
  const [silent, answering] = [await api.connect(TOKEN, { autoPong: false }), await api.connect()];
  for (let beat = 0; beat < 2; beat++) {
    vi.advanceTimersByTime(30_000);
    await once(answering.socket, "ping");
    expect(await answering.ask({ type: "unsubscribe", channel: "agents" })).toMatchObject({ type: "result" });
  }
  await expect.poll(() => silent.socket.readyState).toBe(silent.socket.CLOSED);
  expect(log).toHaveLength(1);
});
