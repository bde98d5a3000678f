import { isChromiumHelper } from "../classify/match-harness.js";
import { displayNameOf } from "../classify/mcp-name.js";
import { forwardSlashes } from "../classify/paths.js";
import { groupBy } from "../group-by.js";
import { isKernel, protectionIn } from "../kill/protection.js";
import { CommandRedactor } from "../redact/command.js";
import { hasExited, idOf, oldestFirst } from "../scan/identity.js";
import type { Forest } from "./forest.js";
import type { Node } from "./table.js";
import { ageOf, memoryOf, sumOf } from "./totals.js";

import type { APP_SORT_KEYS } from "./view.js";

export interface AppQuery {
  /** Part of the application's name, in any case. */
  query?: string;
  /** Defaults to `memory`. */
  sort?: (typeof APP_SORT_KEYS)[number];
  members?: boolean;
}

export interface AppList {
  version: 1;
  takenAt: number;
  warnings: string[];
  apps: App[];
}

/** The processes of one application and one owner. */
export interface App {
  name: string;
  user: string | null;
  count: number;
  cpuPercent: number | null;
  cpuSeconds: number | null;
  memoryBytes: number | null;
  /** At least one member is. */
  protected: boolean;
  /** Oldest first. Only when asked for. */
  members?: AppMember[];
}

export interface AppMember {
  id: string;
  pid: number;
  ppid: number;
  command: string;
  cpuPercent: number | null;
  cpuSeconds: number | null;
  memoryBytes: number | null;
  ageSeconds: number | null;
  protected: boolean;
  /** False too where windows cannot be read. */
  hasWindow: boolean;
  windowTitle: string | null;
}

const SHARED_FOLDER = /\/(?:s?bin|libexec|lib(?:64)?|system32|syswow64|windows|scripts|tmp)$/i;

const ORDERS: Record<NonNullable<AppQuery["sort"]>, (a: App, b: App) => number> = {
  cpu: (a, b) => (b.cpuPercent ?? -1) - (a.cpuPercent ?? -1),
  memory: (a, b) => (b.memoryBytes ?? -1) - (a.memoryBytes ?? -1),
  name: (a, b) =>
    Number(a.name.toLowerCase() > b.name.toLowerCase()) - Number(a.name.toLowerCase() < b.name.toLowerCase()),
};

export function queryApps(
  forest: Forest,
  { query = "", sort = "memory", members }: AppQuery,
  redact = true,
  titles?: ReadonlyMap<number, string>,
): AppList {
  const { snapshot, table } = forest;
  const protectionOf = protectionIn(table, snapshot.platform);
  const redactor = new CommandRedactor(forest, redact);
  const memberOf = (node: Node): AppMember => {
    const { facts } = node;
    const title = titles?.get(facts.pid);
    return {
      id: idOf(facts),
      pid: facts.pid,
      ppid: facts.ppid,
      command: redactor.line(node),
      cpuPercent: facts.cpuPercent ?? null,
      cpuSeconds: facts.cpuSeconds ?? null,
      memoryBytes: memoryOf(facts),
      ageSeconds: ageOf(facts, snapshot.takenAt),
      protected: protectionOf(node) !== undefined,
      hasWindow: title !== undefined,
      windowTitle: title === undefined ? null : redactor.title(title),
    };
  };
  const named = [...appNamesIn(forest)].filter(([, name]) => name.toLowerCase().includes(query.toLowerCase()));
  const apps = [...groupBy(named, ([{ facts }, name]) => `${name}\0${facts.user}`).values()].map((group): App => {
    const nodes = group.map(([node]) => node).sort((a, b) => oldestFirst(a.facts, b.facts));
    return {
      name: group[0]?.[1] ?? "",
      user: nodes[0]?.facts.user ?? null,
      count: nodes.length,
      cpuPercent: sumOf(nodes, ({ facts }) => facts.cpuPercent),
      cpuSeconds: sumOf(nodes, ({ facts }) => facts.cpuSeconds),
      memoryBytes: sumOf(nodes, ({ facts }) => memoryOf(facts)),
      protected: nodes.some(protectionOf),
      ...(members && { members: nodes.map(memberOf) }),
    };
  });
  return {
    version: 1,
    takenAt: snapshot.takenAt,
    warnings: [...(snapshot.warnings ?? [])],
    apps: apps.sort((a, b) => ORDERS[sort](a, b) || ORDERS.name(a, b)),
  };
}

export function membersOfApp(forest: Forest, app: string): Node[] {
  return [...appNamesIn(forest)].flatMap(([node, name]) => (name === app ? node : []));
}

/** The application that each live process belongs to. */
function appNamesIn({ table, places, snapshot }: Forest): Map<Node, string> {
  const names = new Map<Node, string>();
  for (const node of table.nodes) {
    if (node.isObserver || hasExited(node.facts)) continue;
    const tree = places.get(node)?.tree;
    if (tree?.type === "agent") names.set(node, tree.harness.id);
    else if (tree?.type === "server") names.set(node, tree.server.name);
    else if (isKernel(node.facts, snapshot.platform)) names.set(node, "kernel");
    else
      names.set(
        node,
        bundleOf(node) ??
          (node.parent && isHelperOf(node, node.parent) ? names.get(node.parent) : undefined) ??
          programOf(node),
      );
  }
  return names;
}

/** What a process runs: its script, module or package rather than its interpreter. */
export function programOf({ command }: Node): string {
  if (command.match) return command.match.harness.id;
  if (command.isPlain) return command.program;
  return command.invocation.form === "task" || command.invocation.form === "none"
    ? command.program
    : displayNameOf(command.invocation);
}

/** The outermost bundle, since a macOS application keeps its helpers' bundles inside its own. */
function bundleOf({ command, facts }: Node): string | undefined {
  if (command.isPlain || command.invocation.interpreter) return undefined;
  return /\/([^/]+)\.app\/Contents\/(?!Developer\/)/.exec(facts.exe ?? command.invocation.target)?.[1];
}

function isHelperOf({ command, facts }: Node, parent: Node): boolean {
  if (parent.isAdopter || parent.facts.user !== facts.user) return false;
  if (!command.isPlain && (command.invocation.interpreter || command.invocation.isRunner)) return false;
  if (facts.argv?.some((arg) => arg.includes("--type=")) !== false && isChromiumHelper(command.invocation)) return true;
  // A program from its parent's own install folder, such as a browser's content process or crash handler.
  const folder = forwardSlashes(parent.facts.exe ?? "").replace(/\/?[^/]*$/, "");
  return folder !== "" && !SHARED_FOLDER.test(folder) && forwardSlashes(facts.exe ?? "").startsWith(`${folder}/`);
}
