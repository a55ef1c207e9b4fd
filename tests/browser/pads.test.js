import assert from "node:assert/strict";
import { once } from "node:events";
import { becomes, button, region, scene, sees } from "./suite.js";

const editor = (page, name = "Pad text") => page.getByRole("textbox", { name });

async function pad(lab, body) {
  const { id } = await lab.ask("pad-create", { title: "Plan", body });
  const read = async (revision) => (await lab.ask("pad", { pad: id, revision, part: { outline: false } })).body;
  const write = (edit, guard = "missing") => lab.ask("pad-write", { pad: id, edit, guard });
  return { at: `#pads/${id}`, read, write, append: (text, section) => write({ append: { text, section } }) };
}

async function typeAtEnd(page, text) {
  await editor(page).press("Control+End");
  await page.keyboard.insertText(text);
}

/** Types, and keeps the save that follows from the server until the returned function is called. */
async function typeSlowly(page, text) {
  const held = new Promise((resolve) => page.route("**/pad-write", resolve, { times: 1 }));
  await typeAtEnd(page, text);
  const route = await held;
  return () => route.continue();
}

scene(
  "two editors conflict: autosave pauses, both versions show, and the draft outlives a reload",
  async (lab, open) => {
    const { at, read } = await pad(lab, "Start.");
    const first = await open({ at });
    const second = await open({ at, context: first.context() });
    const arrive = await typeSlowly(second, " Second.");
    await typeAtEnd(first, " First.");
    await becomes(read, "Start. First.");
    await arrive();
    await sees(second.getByRole("alert"), "Autosave is paused");

    let saves = 0;
    second.on("request", (request) => (saves += Number(request.url().endsWith("pad-write"))));
    await typeAtEnd(second, " More.");
    await second.reload();
    await sees(editor(second), "Start. Second. More.");
    await sees(editor(second, "Their version"), "Start. First.");
    await typeAtEnd(first, " Again.");
    await sees(editor(second, "Their version"), "Start. First. Again.");
    assert.equal(saves, 0);

    await button(second, "Save my draft").click();
    await sees(editor(first), "Start. Second. More.");
    assert.deepEqual([await read(), await read(3)], ["Start. Second. More.", "Start. First. Again."]);
  },
);

scene("a conflicting draft can become a pad of its own", async (lab, open) => {
  const { at, read, write } = await pad(lab, "Start.");
  const page = await open({ at });
  const arrive = await typeSlowly(page, " Mine.");
  const { body } = await write({ replace: { body: "Theirs." } }, { revision: 1 });
  await arrive();
  await button(page, "Move mine to a new pad").click();
  await sees(editor(page), "Theirs.");
  await page.getByRole("link", { name: "Draft of" }).click();
  await sees(editor(page), "Start. Mine.");
  assert.equal(await read(), body);
});

scene("a draft outlives its tab and the board, and is saved by the next", async (lab, open) => {
  const { at, read } = await pad(lab, "Start.");
  const page = await open({ at });
  await editor(page).waitFor();
  lab.board.kill();
  await once(lab.board, "exit");
  await typeAtEnd(page, " Offline.");
  await sees(page, "Not saved · draft kept in this browser");
  await page.close();
  await lab.serve(new URL(lab.url).port);
  const next = await open({ context: page.context() });
  // The browser takes a moment to see that the first page has gone.
  await becomes(() => next.evaluate(async () => (await navigator.locks.query()).held.length), 1);
  await next.goto(lab.url + at);
  await becomes(read, "Start. Offline.");
});

scene("the rich editor formats, and changes no character that was not edited", async (lab, open) => {
  const odd = "Title\n=====\n\n* star  \n+ plus\n\n|a|b|\n|-|-|\n\n<kbd>x</kbd> __bold__\n\n- [ ] task\n\nword";
  const { at, read, append } = await pad(lab, odd);
  const page = await open({ at });
  await editor(page).getByRole("checkbox").click();
  assert.doesNotMatch(await editor(page).innerText(), /__|=====/);
  await editor(page).press("Control+End");
  await page.keyboard.press("Shift+Home");
  await button(page, "Bold").click();
  await becomes(read, odd.replace("[ ]", "[x]").replace("word", "**word**"));
  await sees(page, "Saved ·");
  await append("From an agent.");
  await sees(editor(page), "From an agent.");
  await button(page, "Source").click();
  await sees(editor(page), "__bold__");
});

scene("a pad is made, found, taken back a revision, renamed, put away and brought back", async (lab, open) => {
  const page = await open({ at: "#pads" });
  const [list, opened] = [region(page, "Pads"), region(page, "Pad")];
  await button(page, "New pad").click();
  await page.getByLabel("Title").fill("Notes");
  await button(page, "Create").click();
  await typeAtEnd(page, "kumquat");
  await sees(page, "Saved · revision 2");
  await typeAtEnd(page, " jam");
  await sees(page, "Saved · revision 3");
  await page.getByLabel("Find pads").fill("kumquat");
  await sees(list, "kumquat jam");

  await button(page, "History").click();
  await button(page.getByLabel("Revision 2"), "Go back to this").click();
  await sees(page.getByLabel("Revision 4"), "-kumquat jam");
  await button(page, "Rename").click();
  await page.getByLabel("Title").fill("Recipes");
  await page.keyboard.press("Enter");
  await sees(list, "Recipes");
  for (const [verb, state] of Object.entries({ Archive: "archived", Trash: "trash", Recover: "active" })) {
    await button(opened, verb).click();
    await becomes(async () => (await lab.ask("pads", { states: [state] })).pads.length, 1);
  }
});

/** Presses each button with everything selected, and expects the text that goes with it. */
async function formats(lab, open, body, steps) {
  const { at, read } = await pad(lab, body);
  const page = await open({ at });
  for (const [name, expected] of steps) {
    await editor(page).press("Control+a");
    await button(page, name).click();
    await becomes(read, expected);
  }
}

scene("line buttons keep ticks and blank lines, and double no marker", (lab, open) =>
  formats(lab, open, "one\n\n1. two\n\n- [x] done", [
    ["Task", "- [ ] one\n\n1. [ ] two\n\n- [x] done"],
    ["Quote", "> - [ ] one\n\n> 1. [ ] two\n\n> - [x] done"],
    ["List", "> - [ ] one\n\n> - [ ] two\n\n> - [x] done"],
    ["Heading", "> ## [ ] one\n\n> ## [ ] two\n\n> ## [x] done"],
  ]),
);

scene("bold goes on and off each line, after its marker", (lab, open) =>
  formats(lab, open, "# Top\n\n- [ ] one\n- [ ] **two**", [
    ["Bold", "# **Top**\n\n- [ ] **one**\n- [ ] **two**"],
    ["Bold", "# Top\n\n- [ ] one\n- [ ] two"],
  ]),
);

scene("an append, to the pad or to a section, is merged into unsaved text", async (lab, open) => {
  const { at, read, append } = await pad(lab, "## A\n\nold\n\n## B\n\nStart.");
  const page = await open({ at });
  let arrive = await typeSlowly(page, " Mine.");
  await append("Theirs.");
  await arrive();
  await becomes(read, "## A\n\nold\n\n## B\n\nStart. Mine.\n\nTheirs.\n");
  await sees(page, "Saved ·");
  arrive = await typeSlowly(page, "More.");
  await append("new", "A");
  await arrive();
  await becomes(read, "## A\n\nold\n\nnew\n\n## B\n\nStart. Mine.\n\nTheirs.\nMore.");
});

scene("the rich editor shows a link with no words, and a task's number", async (lab, open) => {
  const page = await open(await pad(lab, "[](empty)\n\n1. [ ] three").then(({ at }) => ({ at })));
  await editor(page).getByRole("checkbox").waitFor();
  assert.match(await editor(page).innerText(), /\[\]\(empty\)\s+1\.\s+three/);
});
