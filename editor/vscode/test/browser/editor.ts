// code-server with the packaged extension installed, driven through Chromium.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Browser, chromium, type Locator, type Page } from "playwright-core";
import { type Sandbox, write } from "../sandbox";

/** How long any wait lasts before its test fails. Only a failing test ever waits this long. */
const PATIENCE_MS = 120_000;
const ADDRESS = "127.0.0.1:8099";
const NODE = resolve(".code-server/bin/node");
const SERVER = resolve(".code-server/share/code-server/out/node/entry.js");

/** Polls until `probe` gives a value without throwing. */
export async function eventually<T>(probe: () => T | Promise<T>): Promise<T> {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(100)) {
    try {
      return await probe();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

export class Editor {
  private constructor(
    private readonly server: ChildProcess,
    private readonly browser: Browser,
    readonly page: Page,
  ) {}

  static async start({ root, env, project }: Sandbox, settings: object): Promise<Editor> {
    const panel = join(root, "panel.vsix");
    const pack = ["package", "--no-dependencies", "--allow-missing-repository", "--skip-license", "--out", panel];
    execFileSync(resolve("node_modules/.bin/vsce"), pack, { cwd: "test/browser/panel", stdio: "pipe" });

    const args = [SERVER, "--user-data-dir", join(root, "data"), "--extensions-dir", join(root, "extensions")];
    const installs = [resolve("clear-resume.vsix"), panel].flatMap((vsix) => ["--install-extension", vsix]);
    execFileSync(NODE, [...args, ...installs], { env, stdio: "pipe" });
    write(join(root, "data/Machine/settings.json"), JSON.stringify(settings));
    write(join(root, "data/User/settings.json"), JSON.stringify(QUIET));

    const flags = ["--auth", "none", "--bind-addr", ADDRESS, "--disable-telemetry", "--disable-update-check"];
    const server = spawn(NODE, [...args, ...flags], { env, stdio: "ignore", detached: true });
    try {
      const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
      const browser = await chromium.launch({ executablePath, env, timeout: PATIENCE_MS });
      const permissions = ["clipboard-read", "clipboard-write"];
      const page = await browser.newPage({ viewport: { width: 1100, height: 620 }, locale: "en-GB", permissions });
      page.setDefaultTimeout(PATIENCE_MS);
      await eventually(() => fetch(`http://${ADDRESS}/healthz`));
      await page.goto(`http://${ADDRESS}/?folder=${project}`);
      return new Editor(server, browser, page);
    } catch (error) {
      await stop(server);
      throw error;
    }
  }

  /** The rendered note. */
  get note() {
    return this.page.frameLocator("iframe.webview").frameLocator("#active-frame");
  }

  row(name: string | RegExp): Locator {
    return this.page.getByRole("treeitem", { name });
  }

  /** Clicks one of the buttons that a row shows under the pointer. */
  async press(row: Locator, button: string): Promise<void> {
    await row.hover();
    await row.getByRole("button", { name: button }).click();
  }

  /** Chooses from the picker that is open. */
  async choose(text: string): Promise<void> {
    await this.page.locator(".quick-input-list").getByRole("option", { name: text }).first().click();
  }

  async run(command: string): Promise<void> {
    await this.page.locator(".statusbar").focus();
    await this.page.keyboard.press("F1");
    await this.page.locator(".quick-input-box input").fill(`>${command}`);
    await this.choose(command);
  }

  /** Keeps a picture in the folder that `SCREENSHOTS` names, if it names one. */
  async photograph(name: string): Promise<void> {
    const folder = process.env.SCREENSHOTS;
    if (folder) await this.page.screenshot({ path: join(folder, `${name}.png`) });
  }

  async close(): Promise<void> {
    await this.browser.close();
    await stop(this.server);
  }
}

async function stop(server: ChildProcess): Promise<void> {
  if (server.pid === undefined || server.exitCode !== null) return;
  process.kill(-server.pid, "SIGKILL");
  await once(server, "exit");
}

const QUIET = {
  "chat.disableAIFeatures": true,
  "git.enabled": false,
  "security.workspace.trust.banner": "never",
  "security.workspace.trust.startupPrompt": "never",
  "window.autoDetectColorScheme": true,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};
