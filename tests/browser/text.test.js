import assert from "node:assert/strict";
import { button, region, scene, sees } from "./suite.js";

const MARKUP = `"><img src=x onerror=alert(1)><b id=bold>b<script>alert(2)<`;

/** Puts `text` wherever an agent's words can get, and visits every view of it. */
async function tour(lab, open, text, check, options) {
  const agent = lab.agent("claude", "A");
  agent.elbow("intent", `intent ${text}`);
  agent.elbow("item", "add", `title ${text}`, "--key", "e1", "--body", `body ${text}`, "--list", text);
  agent.elbow("item", "add", `question ${text}`, "--kind", "question");
  agent.elbow("message", "human", `message ${text}`);
  agent.append(`file ${text}`, `line ${text}\n`, "");
  lab.elbow(`name ${text}`, "claim", "e1");
  const body = `pad ${text}\n\n[link](javascript:alert(3)) ![picture](picture.png)\n`;
  const { id } = await lab.ask("pad-create", { title: `heading ${text}`, body });

  const page = await open(options);
  const shows = async (within, ...labels) => {
    for (const label of labels) await sees(within, `${label} ${text}`);
    await check(page);
  };
  await shows(page, "title", "question", "message");
  await shows(region(page, "Sessions"), "intent", "name", "file");
  await shows(region(page, "Map"), "file");
  await button(page, `title ${text}`).click();
  await shows(page.getByRole("dialog"), "title", "body");
  await page.keyboard.press("Escape");
  await page.goto(`${lab.url}#changes`);
  await shows(region(page, "Uncommitted lines"), "file", "+line");
  await page.goto(`${lab.url}#timeline`);
  await shows(region(page, "Timeline"), "intent", "title", "file");
  await page.goto(`${lab.url}#pads/${id}`);
  for (const mode of ["Rich", "Source", "History"]) {
    await button(page, mode).click();
    await shows(region(page, "Pad"), "heading", "pad");
  }
}

scene("markup stays text in every view", (lab, open) =>
  tour(lab, open, MARKUP, async (page) => {
    const made = "body :is(img[src]:not(h1 > *), b, script, [onerror], [href^=javascript])";
    assert.equal(await page.locator(made).count(), 0);
  }),
);

scene("no view is wider than a narrow window, whatever the words", (lab, open) => {
  const fits = async (page) => assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= 360);
  return tour(lab, open, "w".repeat(120), fits, { viewport: { width: 360, height: 700 } });
});

scene("the browser itself refuses to turn text into markup", async (_, open) => {
  const page = await open();
  await sees(page, "No agent is here");
  page.removeAllListeners("console");
  await assert.rejects(
    page.evaluate(() => Object.assign(document.body, { innerHTML: "<b>b</b>" })),
    /TrustedHTML/,
  );
});

scene("direction overrides and control characters are spelled out", async (lab, open) => {
  const [sly, shown] = ["a\u202eb\x1bc", "a\\u{202e}b\\u{1b}c"];
  const agent = lab.agent("claude", "A");
  agent.elbow("intent", "intent a\u202eb");
  agent.elbow("item", "add", "title a\u202eb");
  agent.append("a.txt", `${sly}\r\n`);
  const { id } = await lab.ask("pad-create", { title: "Plan", body: "pad a\u202eb" });
  const page = await open();
  await sees(region(page, "Sessions"), "intent a\\u{202e}b");
  await sees(region(page, "Ready"), "title a\\u{202e}b");
  await page.goto(`${lab.url}#changes`);
  assert.equal(await page.locator(".diff .added").textContent(), `+${shown}`);
  await page.goto(`${lab.url}#pads/${id}`);
  await sees(page.getByRole("textbox", { name: "Pad text" }), "pad a\\u{202e}b");
});
