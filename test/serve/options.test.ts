import { join } from "node:path";
import { expect, test } from "vitest";
import { takeTokens } from "../../src/serve/tokens.js";
import { MACHINE } from "../support/api.js";
import { folderWith } from "../support/folder.js";
import { replay } from "../support/run.js";

test("a token file wins over the environment, however it was saved, and no variable stays behind", () => {
  const tokenFile = join(folderWith({ token: "\ufefffrom-file\r\n" }), "token");
  const env = { AGENT_TOP_TOKEN: "from-env", AGENT_TOP_READ_TOKEN: "reads", PATH: "/bin" };
  expect(takeTokens({ tokenFile }, env)).toEqual({ token: "from-file", readToken: "reads", isGenerated: false });
  expect(env).toEqual({ PATH: "/bin" });
});

test("an empty variable opens nothing: a token is generated, and never the same", () => {
  const [one, other] = [takeTokens({}, { AGENT_TOP_TOKEN: "" }), takeTokens({}, {})];
  expect(one).toMatchObject({ token: expect.stringMatching(/^[\w-]{32}$/), isGenerated: true });
  expect(one.token).not.toBe(other.token);
});

test.for(["", "# the token\nsecret", "sec ret"])("the token file %j is refused without being quoted", (content) => {
  const tokenFile = join(folderWith({ token: content }), "token");
  expect(() => takeTokens({ tokenFile }, {})).toThrow(/token must hold one token: [^#]*second line$/);
});

test("the read token must not be the main one", () => {
  expect(() => takeTokens({}, { AGENT_TOP_TOKEN: "same", AGENT_TOP_READ_TOKEN: "same" })).toThrow("must differ");
});

test.for([
  ["serve --listen 65536", "is no address"],
  ["serve --listen ::1:80", "is no address"],
  ["serve --allow kill,all", "Allowed choices are kill, focus, launch"],
  ["serve --allow kill", "--allow cannot be used with --from"],
  ["serve --allow launch", "needs at least one --launch-program"],
  ["serve --allow launch --launch-program ./missing", "./missing is not found"],
  ["serve --launch-program sleep", "need --allow launch"],
  ["serve --allow-origin *", "is no origin"],
  ["serve --allow-host http://runner", "is no host name"],
  ["serve --token-file missing", "cannot read the token file missing: no such file"],
  ["mcp --allow launch", "Allowed choices are kill."],
  ["mcp", "stdin carries the protocol"],
])("%s is bad usage", async ([args = "", message = ""]) => {
  expect(await replay(MACHINE, args.split(" "))).toEqual({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining(message),
  });
});
