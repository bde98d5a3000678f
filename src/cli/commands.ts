import { Argument, Option } from "commander";
import { SORT_KEYS } from "../forest/view.js";
import {
  fromOption,
  jsonOption,
  listOption,
  machineOptions,
  redactOption,
  reportOptions,
  sampleOption,
} from "./options.js";

/** Returns the exit code. The parameters are the command's arguments, then its options. */
type Action = (...parameters: never[]) => Promise<number>;

export interface CommandDefinition {
  name: string;
  summary: string;
  /** More for this command's own help. */
  details?: string;
  arguments?: Argument[];
  options: Option[];
  /** Each command's code is loaded only when it runs. */
  load(): Promise<Action>;
}

export const LISTING: CommandDefinition = {
  name: "agent-top",
  summary: "Shows each coding agent with what it runs, and the MCP servers that agents have leaked.",
  details:
    "Exit codes: 0 done; 1 not killed, not found, or --check found orphans; 2 bad usage or input; 3 the process table could not be read.",
  options: [
    new Option("--tree", "show every process of every tree"),
    new Option("--sort <key>", "order the rows (default: age)").choices(SORT_KEYS),
    listOption("--harness <ids>", "show only these agents, such as claude,codex", ","),
    ...reportOptions(),
  ],
  load: async () => (await import("./list.js")).list,
};

export const COMMANDS: CommandDefinition[] = [
  {
    name: "explain",
    summary: "say what a process is taken for, and whether a reap would end it",
    arguments: [new Argument("<pid>", "a pid, or an id from --json")],
    options: reportOptions(),
    load: async () => (await import("./explain.js")).explainCommand,
  },
  {
    name: "snapshot",
    summary: "print the raw input as JSON, for a bug report or --from",
    options: [jsonOption().hideHelp(), fromOption(), sampleOption(), redactOption(), ...machineOptions()],
    load: async () => (await import("./snapshot.js")).snapshotCommand,
  },
];
