// A scratch repository with its own home, scripted agents that act in it through the real hooks, and its board.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

export const ELBOW = resolve(process.env.ELBOW ?? assert.fail("Set ELBOW to the program to test."));

export class Lab {
  dir = realpathSync(mkdtempSync(join(tmpdir(), "elbow-")));
  repo = join(this.dir, "shop");
  env = { PATH: process.env.PATH, HOME: this.dir, GIT_CONFIG_NOSYSTEM: "1", LANG: "C.UTF-8" };
  #endings = [];

  constructor(files = { "a.txt": "one\ntwo\nthree\n", "src/b.txt": "one\n" }) {
    for (const [path, text] of Object.entries(files)) this.write(path, text);
    this.sh("git init -qb main && git add . && git -c user.name=Test -c user.email=test@example.com commit -qm start");
  }

  write(path, text) {
    mkdirSync(dirname(resolve(this.repo, path)), { recursive: true });
    writeFileSync(resolve(this.repo, path), text);
  }

  read(path) {
    return readFileSync(resolve(this.repo, path), "utf8");
  }

  run(program, args, options = {}) {
    const ran = spawnSync(program, args, { cwd: this.repo, env: this.env, encoding: "utf8", ...options });
    // To elbow, 1 means contention, which some scenes are after.
    assert.ok(ran.status === 0 || (ran.status === 1 && program === ELBOW), `${args}: ${ran.error ?? ran.stderr}`);
    return ran.stdout;
  }

  sh(script, options) {
    return this.run("sh", ["-c", script], options);
  }

  /** Runs `elbow --json` as a named session. */
  elbow(session, ...args) {
    return JSON.parse(this.run(ELBOW, [...args, "--json", "--session", session]));
  }

  /** Asks the board itself, as a second page would. */
  async ask(name, request) {
    if (!this.url) await this.serve();
    const [headers, body] = [{ "content-type": "application/json" }, JSON.stringify({ request })];
    const response = await fetch(`${this.url}api/${name}`, { method: "POST", headers, body });
    assert.ok(response.ok, await response.clone().text());
    return response.json();
  }

  agent(client, id, dir = ".") {
    return new Agent(this, client, id, resolve(this.repo, dir));
  }

  async #listen(args, log) {
    const child = spawn(ELBOW, [...args, "--json"], { cwd: this.repo, env: this.env, stdio: ["ignore", "pipe", log] });
    this.#endings.push(() => child.kill());
    const [line] = await once(createInterface(child.stdout), "line");
    return { child, url: JSON.parse(line).url };
  }

  async serve(port = "0") {
    ({ child: this.board, url: this.url } = await this.#listen(["board", "--port", port], "inherit"));
  }

  /** Starts a team's server, and joins it as Alice. */
  async join() {
    this.env.ELBOW_DATABASE = join(this.dir, "team.db");
    const token = (person) => this.elbow("admin", "server", "token", "add", person, "--project", "shop").token;
    const server = await this.#listen(["server", "run", "--listen", "127.0.0.1:0"], "ignore");
    this.run(ELBOW, ["join", server.url], { env: { ...this.env, ELBOW_TOKEN: token("alice") } });
    return { ...server, token };
  }

  /** Opens the board in a new window, or in a new tab of `context`. Whatever goes wrong there fails `close`. */
  async open(browser, { at = "", context, ...options } = {}) {
    if (!this.url) await this.serve();
    context ??= await browser.newContext({ viewport: { width: 1440, height: 900 }, ...options });
    const [page, faults] = [await context.newPage(), []];
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("request", (request) => request.url().startsWith(new URL(this.url).origin) || faults.push(request.url()));
    page.on("console", (entry) => {
      if (entry.type() === "error" && !entry.text().startsWith("Failed to load resource")) faults.push(entry.text());
    });
    this.#endings.push(() => context.close().then(() => assert.deepEqual(faults, [])));
    await page.goto(this.url + at);
    return page;
  }

  /** Runs `elbow watch` under a tmux of its own, and returns a way to command that. */
  watch(columns, rows) {
    const tmux = (...args) => this.run("tmux", ["-S", join(this.dir, "tmux"), "-f", "/dev/null", ...args]);
    const script = '"$0" watch; echo "exit $?"; exec cat';
    tmux("new-session", "-d", "-x", columns, "-y", rows, "sh", "-c", script, ELBOW);
    this.#endings.push(() => tmux("kill-server"));
    return tmux;
  }

  async close() {
    const endings = await Promise.allSettled(this.#endings.map(async (end) => end()));
    rmSync(this.dir, { recursive: true, maxRetries: 5 });
    for (const { reason } of endings) assert.ifError(reason);
  }
}

class Agent {
  #calls = 0;

  constructor(lab, client, id, cwd) {
    Object.assign(this, { lab, client, id, cwd });
    this.#fire("UserPromptSubmit");
  }

  #fire(event, fields) {
    const input = JSON.stringify({ hook_event_name: event, session_id: this.id, cwd: this.cwd, ...fields });
    this.lab.run(ELBOW, ["hook", this.client], { input });
  }

  /** Adds to the end of a file with the client's edit tool. */
  append(path, text, old = this.lab.read(join(this.cwd, path))) {
    const patch = `*** Begin Patch\n*** Update File: ${path}\n@@\n-x\n+y\n*** End Patch`;
    const call =
      this.client === "claude"
        ? { tool_name: "Edit", tool_input: { file_path: join(this.cwd, path), old_string: "x", new_string: "y" } }
        : { tool_name: "apply_patch", tool_input: { command: patch } };
    call.tool_use_id = `call_${this.#calls++}`;
    this.#fire("PreToolUse", call);
    this.lab.write(join(this.cwd, path), old + text);
    this.#fire("PostToolUse", call);
  }

  elbow(...args) {
    return JSON.parse(this.lab.run(ELBOW, [...args, "--json", "--session", this.id], { cwd: this.cwd }));
  }
}

export function launch() {
  const found = spawnSync("sh", ["-c", 'command -v "$0"', process.env.CHROMIUM ?? "chromium"], { encoding: "utf8" });
  assert.equal(found.status, 0, "Install chromium, or name it in CHROMIUM.");
  return chromium.launch({ executablePath: found.stdout.trim(), args: ["--disable-gpu", "--disable-quic"] });
}

/** Repeats a check until it passes, for 30 seconds at most. */
export async function eventually(check) {
  for (const deadline = Date.now() + 30_000; ; await new Promise((resolve) => setTimeout(resolve, 25))) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
