import { expect, type TestContext } from "vitest";
import { IS_ROOT } from "./namespace.js";
import { needs, type Sandbox } from "./sandbox.js";

// xterm quits if it is root only in name, as in a user namespace, because it cannot take over its tty.
const XTERM = IS_ROOT ? "xterm" : "unshare --map-user=1000 --map-group=1000 xterm";

/** Starts an X server of the sandbox's own, with a terminal running `in-TITLE` for each title. Gives `DISPLAY=:N`. */
export async function startDisplay(box: Sandbox, skip: TestContext["skip"], titles: string[]): Promise<string> {
  needs(skip, "Xvfb", "openbox", "xterm", "wmctrl", "xdotool");
  await box.detach("Xvfb -displayfd 3 -nolisten tcp -nolisten unix 3>display &");
  const display = `DISPLAY=:${(await box.file("display")).trim()}`;
  await box.detach(`${display} openbox --startup "sh -c 'echo yes >managed'" &`);
  await box.file("managed");
  for (const title of titles) {
    await box.detach(`${display} ${XTERM} -T ${title} -e bash -c 'exec -a in-${title} sleep 3600' &`);
    await expect.poll(async () => (await box.run(`${display} wmctrl -l`)).stdout).toContain(title);
  }
  return display;
}
