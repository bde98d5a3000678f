import { redactArguments, redactText } from "../redact/secrets.js";
import type { Platform, ProcessFacts } from "../scan/snapshot.js";
import { catalogWith } from "./catalog.js";
import type { CustomHarness, Harness } from "./harness.js";
import { type Invocation, invocationOf } from "./invocation.js";
import { dependsOnExecutable, type HarnessMatch, matchHarness } from "./match-harness.js";
import { type McpName, mcpNameOf, mcpNameOfEnvironment } from "./mcp-name.js";
import { wordsOf } from "./words.js";

/** All that a command line says by itself. */
export interface Command {
  invocation: Invocation;
  match?: HarnessMatch;
  mcpName?: McpName;
  dependsOnExecutable: boolean;
}

/** Reads command lines, and remembers the answers: the same few commands fill most of a large table. */
export class Classifier {
  readonly harnesses: readonly Harness[];
  readonly #platform: Platform;
  readonly #byArgv = new WeakMap<string[], Command>();
  readonly #byProcess = new WeakMap<ProcessFacts, Command>();

  constructor(platform: Platform, customHarnesses?: readonly CustomHarness[]) {
    this.#platform = platform;
    this.harnesses = catalogWith(customHarnesses);
  }

  commandOf(facts: ProcessFacts): Command {
    const argv = facts.argv?.[0] ? facts.argv : undefined;
    const known = argv ? this.#byArgv.get(argv) : this.#byProcess.get(facts);
    if (known) return known;
    const command = this.#classify(facts);
    if (command.dependsOnExecutable) return command;
    if (argv) this.#byArgv.set(argv, command);
    else this.#byProcess.set(facts, command);
    return command;
  }

  // Secrets are masked first, so that a redacted snapshot replays to the same answers.
  #classify({ name, exe, argv, commandLine }: ProcessFacts): Command {
    const masked = {
      name,
      exe,
      argv: argv && redactArguments(argv),
      commandLine: commandLine && redactText(commandLine),
    };
    const invocation = invocationOf(wordsOf(masked, this.#platform));
    const match = matchHarness(invocation, masked, this.harnesses);
    return {
      invocation,
      match,
      mcpName: nameFor(invocation, match),
      dependsOnExecutable: dependsOnExecutable(invocation, this.harnesses),
    };
  }
}

function nameFor(invocation: Invocation, match: HarnessMatch | undefined): McpName | undefined {
  if (!match) return mcpNameOf(invocation) ?? mcpNameOfEnvironment(invocation);
  if (match.role !== "server") return undefined;
  return { name: match.harness.id, isConvincing: true, isClient: false, runsDetached: false };
}
