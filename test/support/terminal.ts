import { expect } from "vitest";
import { quoted } from "./namespace.js";
import type { Sandbox } from "./sandbox.js";

/** A shell in a tmux window inside a sandbox. */
export class Terminal {
  readonly #box: Sandbox;

  private constructor(box: Sandbox) {
    this.#box = box;
  }

  static async open(box: Sandbox, columns = 100, rows = 30): Promise<Terminal> {
    await box.detach(
      `tmux -u -f /dev/null new-session -d -x ${columns} -y ${rows} "PS1='prompt> ' bash --norc" \\; set status off`,
    );
    const terminal = new Terminal(box);
    await terminal.shows("prompt>");
    return terminal;
  }

  async tmux(command: string): Promise<string> {
    return (await this.#box.run(`tmux -u ${command}`)).stdout;
  }

  async press(...keys: string[]): Promise<void> {
    await this.tmux(`send-keys ${keys.map(quoted).join(" ")}`);
  }

  enter(line: string): Promise<void> {
    return this.press(line, "Enter");
  }

  screen(): Promise<string> {
    return this.tmux("capture-pane -p");
  }

  async shows(text: string | RegExp): Promise<void> {
    await expect.poll(() => this.screen()).toMatch(text);
  }

  async stopsShowing(text: string | RegExp): Promise<void> {
    await expect.poll(() => this.screen()).not.toMatch(text);
  }
}
