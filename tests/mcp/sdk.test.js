// The official client lists and calls every tool, at each protocol version that coding agents use.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const VERSIONS = {
  "2025-06-18": { supportedProtocolVersions: ["2025-06-18"] },
  "2025-11-25": { supportedProtocolVersions: ["2025-11-25"] },
  "2026-07-28": { versionNegotiation: { mode: { pin: "2026-07-28" } } },
};

/** A repository with one committed file, which is also the home of all that runs in it. */
function repository(context) {
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), "elbow-mcp-")));
  context.after(() => rmSync(cwd, { recursive: true }));
  const place = { cwd, env: { PATH: process.env.PATH, HOME: cwd } };
  writeFileSync(join(cwd, "notes.txt"), "one\n");
  const commit = "git -c user.name=Test -c user.email=test@example.com commit -qm start";
  execFileSync("sh", ["-c", `git init -qb main && git add . && ${commit}`], place);
  return place;
}

async function connect(context, place, name, options) {
  const client = new Client({ name, version: "1" }, options);
  await client.connect(new StdioClientTransport({ command: process.env.ELBOW, args: ["mcp"], ...place }));
  context.after(() => client.close());
  return client;
}

for (const [version, options] of Object.entries(VERSIONS)) {
  test(`every tool at ${version}`, async (context) => {
    const place = repository(context);
    const ada = await connect(context, place, "ada", options);
    const bob = await connect(context, place, "bob", options);
    assert.equal(ada.getNegotiatedProtocolVersion(), version);
    assert.match(ada.getInstructions(), /claim/);

    const called = new Set();
    const call = async (client, name, given, expected, isError = false) => {
      const reply = await client.callTool({ name, arguments: given });
      assert.match(reply.content[0].text, expected);
      assert.equal(reply.isError, isError);
      called.add(name);
    };

    await call(ada, "add", { key: "e1", title: "Rotate tokens", paths: ["src/**"] }, /Added e1/);
    await call(ada, "add", { key: "e2", title: "Store sessions" }, /Added e2/);
    await call(ada, "add", { key: "q", title: "Which store?", kind: "question", blocks: ["e2"] }, /for the human/);
    await call(bob, "assume", { key: "q", answer: "Redis" }, /No longer waiting: e2/);
    await call(ada, "claim", { next: true }, /Claimed e1/);
    await call(bob, "claim", { key: "e1" }, /held by ada#[\s\S]*claim \{key: "e2"\}/, true);
    await call(bob, "check", { paths: ["src/a.ts"] }, /Hard overlap/);
    await call(bob, "claim", { file: "notes.txt" }, /Claimed notes.txt/);
    await call(bob, "claim", { release: true }, /Released notes.txt/);
    await call(bob, "message", { to: "e1", text: "mind the cache" }, /on its way to ada#/);
    await call(ada, "edit", { key: "e1", note: "half done" }, /mind the cache[\s\S]*revision 2/);
    await call(ada, "tick", { key: "e1", if_held: true }, /Ticked e1/);
    await call(bob, "list", { find: "half" }, /e1 +P2 +done/);
    await call(bob, "status", { intent: "reviewing" }, /1 ready, 0 claimed, 0 waiting, 1 done/);

    await call(ada, "fact", { text: "Tokens are rotated daily", path: "src/**" }, /Added F-/);
    await call(bob, "check", { paths: ["src/a.ts"] }, /rotated daily/);
    await call(ada, "pad", { action: "create", title: "Plan", text: "# Steps\n" }, /revision 1/);
    await call(bob, "pad", { action: "append", id: "Plan", text: "Rotate" }, /revision 2/);
    await call(ada, "pad", { action: "replace", id: "Plan", text: "", revision: 1 }, /revision 2, not 1/, true);

    const file = join(place.cwd, "notes.txt");
    writeFileSync(file, "one\ntwo\n");
    await call(ada, "changes", {}, /notes.txt/);
    writeFileSync(file, "one\n");
    await call(ada, "changes", { lost: true }, /notes.txt/);
    await call(ada, "restore", { paths: ["notes.txt"] }, /notes.txt/);
    assert.equal(readFileSync(file, "utf8"), "one\ntwo\n");

    const { tools } = await ada.listTools();
    assert.deepEqual(called, new Set(tools.map((tool) => tool.name)));
  });
}

for (const [name, options] of Object.entries({
  "2025-06-18": VERSIONS["2025-06-18"],
  "the version that is negotiated": { versionNegotiation: { mode: "auto" } },
})) {
  test(`a team's server over HTTP at ${name}`, async (context) => {
    const place = repository(context);
    const server = (...args) => [process.env.ELBOW, ["server", ...args, "--database", "team.db", "--json"], place];
    const { token } = JSON.parse(execFileSync(...server("token", "add", "cloud", "--project", "shop")));
    const child = spawn(...server("run", "--listen", "127.0.0.1:0"));
    context.after(() => child.kill("SIGKILL"));
    const url = new URL("mcp", JSON.parse(await once(createInterface(child.stdout), "line")).url);
    const remote = async (name, bearer = token) => {
      const requestInit = { headers: { authorization: `Bearer ${bearer}` } };
      const client = new Client({ name, version: "1" }, options);
      await client.connect(new StreamableHTTPClientTransport(url, { requestInit }));
      context.after(() => client.close());
      return client;
    };
    const says = async (client, name, given, expected) =>
      assert.match((await client.callTool({ name, arguments: given })).content[0].text, expected);

    await assert.rejects(remote("eve", "wrong"));
    const [ada, bob] = [await remote("ada"), await remote("bob")];
    assert.equal((await ada.listTools()).tools.length, 11);
    await says(ada, "add", { key: "e1", title: "Rotate tokens" }, /Added e1/);
    await says(ada, "claim", { next: true }, /Claimed e1/);
    await says(bob, "claim", { key: "e1" }, /held by ada#\w+@cloud/);
    await ada.transport.terminateSession();
    await says(bob, "claim", { key: "e1" }, /Claimed e1/);
  });
}
