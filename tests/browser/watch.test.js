import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, Lab } from "./lab.js";

function watching(name, columns, rows, body) {
  test(name, async (t) => {
    const lab = new Lab();
    t.after(() => lab.close());
    const tmux = lab.watch(columns, rows);
    const shows = (pattern) => eventually(() => assert.match(tmux("capture-pane", "-p"), pattern));
    await shows(/Nobody is here/);
    await body(lab, tmux, shows);
  });
}

watching("watch follows the store, and gives the terminal back", 100, 30, async (lab, tmux, shows) => {
  lab.elbow("maple", "claim", "src");
  await shows(/● maple.*\n +holds +src/);
  tmux("send-keys", "q");
  await shows(/^exit 0\s*$/);
  assert.equal(tmux("display", "-p", "#{alternate_on} #{cursor_flag} #{wrap_flag}"), "0 1 1\n");
});

watching("watch fits a small window, scrolls, and follows a resize", 40, 8, async (lab, tmux, shows) => {
  lab.elbow("maple", "intent", `${"漢字".repeat(20)} end`);
  await shows(/maple +[漢字]+…\n/);
  tmux("send-keys", "PageDown");
  await shows(/\(0 more below\)/);
  tmux("resize-window", "-x", "140", "-y", "30");
  await shows(/^Elbowroom.*漢字 end/s);
  tmux("send-keys", "C-c");
  await shows(/^exit 0\s*$/);
});

watching("watch keeps a long question's key and a long message's sender in sight", 80, 24, async (lab, _, shows) => {
  lab.elbow("maple", "item", "add", "really ".repeat(15), "--kind", "question", "--key", "q1");
  lab.elbow("maple", "message", "human", "word ".repeat(30));
  await shows(/question +q1 +really.*…\n +message +maple +word.*…\n/);
});
