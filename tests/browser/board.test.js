import assert from "node:assert/strict";
import { once } from "node:events";
import { becomes, button, region, scene, sees } from "./suite.js";

scene("a claim appears with no reload, and is released from the page", async (lab, open) => {
  const page = await open();
  await sees(page, "No agent is here");
  await page.evaluate(() => Object.assign(window, { isFirstLoad: true }));
  lab.elbow("maple", "intent", "Reworking the sources");
  lab.elbow("maple", "claim", "src");
  await sees(region(page, "Sessions"), "Reworking the sources");
  await page.getByRole("link", { name: "src/b.txt held by maple" }).waitFor();

  await button(page, "Release src").click();
  await button(page, "Release src").waitFor({ state: "detached" });
  assert.deepEqual(lab.elbow("maple", "owners").claims, []);
  assert.ok(await page.evaluate(() => window.isFirstLoad));
});

scene("a claim that runs out leaves the page, though nothing is written", async (lab, open) => {
  const page = await open();
  lab.elbow("maple", "claim", "src");
  await button(page, "Release src").waitFor();
  lab.elbow("maple", "claim", "src", "--ttl", "1s");
  await button(page, "Release src").waitFor({ state: "detached" });
});

scene("an answer reaches the asker and unblocks what waited", async (lab, open) => {
  lab.elbow("maple", "item", "add", "Which port?", "--kind", "question", "--key", "q1");
  lab.elbow("maple", "item", "add", "Open the port", "--after", "q1");
  const page = await open();
  await sees(region(page, "Blocked"), "waits on q1");
  await page.getByLabel("Answer to q1").fill("8080");
  lab.elbow("oak", "item", "add", "Arrives while typing", "--kind", "request", "--priority", "0");
  await sees(page, "Arrives while typing");
  await page.keyboard.press("Enter");
  await sees(region(page, "Ready"), "Open the port");
  assert.equal(lab.elbow("oak", "item", "show", "q1").answer, "8080");
  assert.match(JSON.stringify(lab.elbow("maple", "news")), /8080/);
});

scene("work that a person discarded is shown and restored", async (lab, open) => {
  lab.agent("claude", "A").append("a.txt", "precious\n");
  lab.sh("git restore a.txt");
  const page = await open();
  await button(page, "Show lines").click();
  await sees(page.getByRole("dialog"), "+precious");
  await page.keyboard.press("Escape");
  await button(region(page, "Needs you"), "Restore").click();
  await sees(page, "Restored a.txt.");
  assert.equal(lab.read("a.txt"), "one\ntwo\nthree\nprecious\n");
  await sees(region(page, "Needs you"), "Nothing.");
});

scene("a restore that conflicts writes nothing and says so", async (lab, open) => {
  lab.agent("claude", "A").append("a.txt", "one\nmine\nthree\n", "");
  lab.write("a.txt", "one\ntwo\nthree\n");
  lab.elbow("maple", "changes");
  lab.write("a.txt", "one\nsomething else\nthree\n");
  const page = await open();
  await button(page, "Restore").click();
  await sees(page, "nothing was written");
  assert.equal(lab.read("a.txt"), "one\nsomething else\nthree\n");
});

scene("an item is added and ticked by keyboard, and a refusal keeps what was typed", async (lab, open) => {
  const page = await open();
  await sees(page, "No tasks yet");
  await page.keyboard.press("n");
  await page.getByRole("dialog").waitFor();
  await page.keyboard.type("Mend the gate");
  await page.getByLabel("Comes after").fill("nowhere");
  await page.keyboard.press("Enter");
  await sees(page, "There is no item `nowhere`");
  await page.getByLabel("Comes after").clear();
  await page.keyboard.press("Enter");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await button(page, "Mend the gate").focus();
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await sees(region(page, "Done"), "Mend the gate");
  assert.equal(lab.elbow("maple", "item", "list", "--status", "done").items[0].title, "Mend the gate");
});

scene("messages go both ways", async (lab, open) => {
  lab.elbow("maple", "message", "human", "May I drop the table?");
  const page = await open();
  await button(page, "Reply").click();
  await page.getByLabel("Text").fill("Not yet");
  await button(page, "Send").click();
  await sees(page, "Sent.");
  assert.match(JSON.stringify(lab.elbow("maple", "news")), /Not yet/);
  await button(page, "Mark messages read").click();
  await sees(region(page, "Needs you"), "Nothing.");
});

scene("two authors of one file overlap on the map, and each has its own diff", async (lab, open) => {
  lab.agent("claude", "A").append("src/b.txt", "from A\n");
  lab.agent("codex", "B").append("src/b.txt", "from B\n");
  const page = await open({ at: "#map/src" });
  await sees(region(page, "Overlaps"), "src/b.txt");
  await page.getByRole("link", { name: "changed by claude#A, codex#B overlap" }).click();
  await sees(region(page, "Timeline"), "codex#B");
  await page.getByRole("link", { name: "Changes" }).click();
  await becomes(() => page.locator(".diff .added").allTextContents(), ["+from A"]);
  await page.getByRole("link", { name: "codex#B" }).click();
  await becomes(() => page.locator(".diff .added").allTextContents(), ["+from B"]);
});

scene("a long column is capped, grows on request and can be searched", async (lab, open) => {
  lab.write("../plan.md", Array.from({ length: 300 }, (_, n) => `- [ ] Task number ${n}\n`).join(""));
  lab.elbow("maple", "item", "import", "../plan.md");
  const page = await open();
  const cards = () => region(page, "Ready").getByRole("listitem").count();
  await button(page, "275 more…").click();
  await becomes(cards, 50);
  await page.keyboard.press("/");
  await page.keyboard.type("number 299");
  await becomes(cards, 1);
});

scene("the theme follows the system until it is switched", async (_, open) => {
  const page = await open({ colorScheme: "dark" });
  const ground = () => page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
  await becomes(ground, "rgb(17, 18, 23)");
  await button(page, "Switch theme").click();
  await page.reload();
  await becomes(ground, "rgb(245, 245, 247)");
});

scene("the page says when the board has stopped", async (lab, open) => {
  const page = await open();
  await sees(page, "Live · guard mode");
  lab.board.kill();
  await once(lab.board, "exit");
  await sees(page.getByRole("alert"), "The board is not running");
});

scene("a tab that is out of sight still counts what needs you in its title", async (lab, open) => {
  const page = await open();
  await sees(page, "No agent is here");
  await page.evaluate(() => {
    Object.defineProperty(document, "hidden", { value: true });
    document.dispatchEvent(new Event("visibilitychange"));
  });
  lab.elbow("maple", "item", "add", "Which port?", "--kind", "question");
  await becomes(() => page.title(), "(1) shop · Elbowroom");
});

scene("a typed answer or message is kept until it is sent", async (lab, open) => {
  lab.elbow("maple", "item", "add", "Which port?", "--kind", "question", "--key", "q1");
  const page = await open();
  await page.getByLabel("Answer to q1").fill("8080");
  await page.getByRole("link", { name: "Changes" }).click();
  await sees(page, "No uncommitted work");
  await page.goBack();
  assert.equal(await page.getByLabel("Answer to q1").inputValue(), "8080");

  const [compose, text] = [button(page.getByRole("banner"), "Message"), page.getByLabel("Text")];
  await compose.click();
  await text.fill("Wait");
  await page.keyboard.press("Escape");
  await compose.click();
  assert.equal(await text.inputValue(), "Wait");
  await button(page, "Send").click();
  await sees(page, "Sent.");
  await compose.click();
  assert.equal(await text.inputValue(), "");
});
