import assert from "node:assert/strict";
import { ELBOW, Lab } from "./lab.js";
import { button, region, scene, sees } from "./suite.js";

scene("a joined clone's board shows a teammate live, and says when the server is away", async (lab, open) => {
  const [server, bob] = [await lab.join(), new Lab()];
  try {
    bob.run(ELBOW, ["join", server.url], { env: { ...bob.env, ELBOW_TOKEN: server.token("bob") } });
    const page = await open();
    await sees(page, "No agent is here");
    bob.elbow("oak", "item", "add", "Open the port", "--key", "port");
    await sees(region(page, "Ready"), "Open the port");
    bob.elbow("oak", "claim", "port");
    await sees(region(page, "Sessions"), "clone of @bob");
    await button(page, "Release port").click();
    await sees(region(page, "Ready"), "Open the port");
    assert.match(JSON.stringify(bob.elbow("oak", "news")), /human@alice/);
    server.child.kill();
    await sees(page, "cannot be reached");
  } finally {
    await bob.close();
  }
});

scene("the server's own board takes a token as the password", async (lab, open) => {
  const server = await lab.join();
  lab.url = server.url;
  const page = await open({ httpCredentials: { username: "me", password: server.token("bob") } });
  await sees(page, "No agent is here");
  lab.elbow("maple", "item", "add", "Which port?", "--kind", "question", "--key", "q1");
  await sees(region(page, "Sessions"), "maple@alice");
  await page.getByLabel("Answer to q1").fill("8080");
  await page.keyboard.press("Enter");
  await page.getByLabel("Answer to q1").waitFor({ state: "detached" });
  assert.match(JSON.stringify(lab.elbow("maple", "news")), /8080.*human@bob|human@bob.*8080/);
});
