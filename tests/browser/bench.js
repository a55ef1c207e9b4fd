// Times the board and `watch` on Linux: ELBOW=PROGRAM node tests/browser/bench.js [draw] [change] [idle]

import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Lab, launch } from "./lab.js";

const [ITEMS, SESSIONS, FILES, IDLE_SECONDS] = [10_000, 50, 2000, 30];

function fill(lab) {
  const bead = (n) => {
    const dependencies = n < ITEMS / 2 ? [] : [{ depends_on_id: `t${n - ITEMS / 2}` }];
    const [title, status] = [`Rework part ${n} of the billing service`, n % 4 === 3 ? "closed" : "open"];
    return JSON.stringify({ id: `t${n}`, title, status, priority: n % 5, dependencies });
  };
  lab.write("../plan.jsonl", Array.from({ length: ITEMS }, (_, n) => bead(n)).join("\n"));
  lab.elbow("human", "item", "import", "../plan.jsonl");
  for (let n = 0; n < SESSIONS; n++) {
    const agent = lab.agent(n % 2 ? "claude" : "codex", `s${n}`);
    agent.elbow("intent", `Reworking part ${n}`);
    agent.elbow("claim", "--next");
    agent.elbow("claim", `src/part${n}`);
    agent.append(`src/part${n}/file0.ts`, "more\n");
  }
}

/** Runs in the page: resolves to the page's own time once a frame with `selector` in it has been drawn. */
function drawn(selector) {
  window.drawn = new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (!document.querySelector(selector)) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve([performance.now(), Date.now()])));
    });
    observer.observe(document, { childList: true, subtree: true });
  });
}

const sorted = (times) => times.toSorted((a, b) => a - b);
const median = (times) => sorted(times)[times.length >> 1];
const spread = (times) => `median ${median(times).toFixed(0)} ms, worst ${sorted(times).at(-1).toFixed(0)} ms`;

async function draw(browser, empty, busy) {
  const times = new Map([empty, busy].map((lab) => [lab, []]));
  for (let round = 0; round < 9; round++) {
    for (const [lab, samples] of times) {
      const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
      await page.addInitScript(drawn, ".tile");
      await page.goto(lab.url);
      samples.push((await page.evaluate(() => window.drawn))[0]);
      await page.close();
    }
  }
  console.log(`First view with its map, empty: ${spread(times.get(empty))}`);
  const ratio = median(times.get(busy)) / median(times.get(empty));
  console.log(`First view with its map, busy: ${spread(times.get(busy))}; ${ratio.toFixed(1)} times the empty one`);
}

async function change(browser, _, busy) {
  const [page, times] = [await busy.open(browser), []];
  await page.locator(".tile").first().waitFor();
  for (let round = 0; round < 30; round++) {
    await page.evaluate(drawn, `[aria-label="Release port${round}"]`);
    // Steps through the phases of the server's pace.
    await sleep(500 + round * 7);
    const start = Date.now();
    busy.elbow(`s${round}`, "claim", "--resource", `port${round}`);
    times.push((await page.evaluate(() => window.drawn))[1] - start);
  }
  console.log(`From the start of \`elbow claim\` to its being drawn, busy: ${spread(times)}`);
  await page.close();
}

/** Seconds of processor time, with that of the children that it has waited for. */
function used(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ");
  return fields.slice(11, 15).reduce((sum, ticks) => sum + ticks / 100, 0);
}

async function idle(browser, _, busy) {
  await busy.open(browser);
  const shell = busy.watch(120, 50)("display", "-p", "#{pane_pid}").trim();
  await sleep(5000);
  const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  const groups = Object.entries({
    "elbow board": [busy.board.pid],
    "its page": processInfo.filter(({ type }) => type === "renderer").map(({ id }) => id),
    "elbow watch": [readFileSync(`/proc/${shell}/task/${shell}/children`, "utf8").trim()],
  });
  const totals = () => groups.map(([, pids]) => pids.reduce((sum, pid) => sum + used(pid), 0));
  const before = totals();
  await sleep(IDLE_SECONDS * 1000);
  for (const [at, after] of totals().entries()) {
    console.log(`Idle, busy, ${groups[at][0]}: ${((100 * (after - before[at])) / IDLE_SECONDS).toFixed(2)}% of a core`);
  }
}

const paths = Array.from({ length: FILES }, (_, n) => `src/part${n % 100}/file${Math.floor(n / 100)}.ts`);
const [empty, busy] = [new Lab(), new Lab(Object.fromEntries(paths.map((path) => [path, "code\n"])))];
const browser = await launch();
try {
  fill(busy);
  await Promise.all([empty.serve(), busy.serve()]);
  console.log(`Busy is ${ITEMS} items, ${SESSIONS} sessions and ${FILES} files; empty has no store and two files.`);
  const wanted = process.argv.slice(2);
  for (const suite of [draw, change, idle]) {
    if (wanted.length === 0 || wanted.includes(suite.name)) await suite(browser, empty, busy);
  }
} finally {
  await Promise.all([empty.close(), busy.close()]).finally(() => browser.close());
}
