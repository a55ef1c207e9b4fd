// Written by `elbow init`, which replaces this file; `elbow deinit` removes it.
// It passes opencode's events to `elbow hook opencode`, and the replies back. Whatever fails, the call runs.

import { execFile } from "node:child_process";
import { existsSync, watchFile } from "node:fs";
import type { Plugin } from "@opencode-ai/plugin";

const installed: { binary: string; flags: string[] } = { binary: "elbow", flags: [] };

const TOOLS = /^(read|edit|multiedit|write|apply_patch|bash|elbow_.*)$/;
const TIMEOUT_MS = 10_000;
/** Long enough for a headless run, which exits as its turn stops, to be gone. */
const SETTLE_MS = 500;
const BELL_POLL_MS = 500;

interface Reply {
  hookSpecificOutput?: { additionalContext?: string; permissionDecisionReason?: string; watchPaths?: string[] };
  /** What to start another turn with. */
  reason?: string;
  systemMessage?: string;
}

function run(payload: object, cwd: string): Promise<Reply> {
  return new Promise<string>((resolve) => {
    const words = ["hook", "opencode", ...installed.flags];
    const child = execFile(installed.binary, words, { cwd, timeout: TIMEOUT_MS }, (_, output) => resolve(output));
    child.stdin?.on("error", () => {}).end(JSON.stringify(payload));
  })
    .then((output) => JSON.parse(output) as Reply)
    .catch(() => ({}));
}

/** Exit code 2 says that the session is to be woken, with what is on standard error. */
function listen(name: string, session: string, cwd: string): Promise<Reply> {
  return new Promise<Reply>((resolve) => {
    const child = execFile(installed.binary, ["hook", "wake"], { cwd, timeout: TIMEOUT_MS }, (error, out, pointer) =>
      resolve(error?.code === 2 ? { reason: pointer.trim() } : Promise.resolve(out).then(JSON.parse)),
    );
    child.stdin?.on("error", () => {}).end(JSON.stringify({ hook_event_name: name, session_id: session, cwd }));
  }).catch(() => ({}));
}

export const Elbowroom: Plugin = async ({ client, directory }) => {
  if (!existsSync(installed.binary)) return {};

  /** The conversation that each subagent belongs to. */
  const roots = new Map<string, string>();
  const started = new Set<string>();
  /** The conversations that have been told who else is here, and not compacted since. */
  const briefed = new Set<string>();
  const interrupted = new Set<string>();
  /** The calls that were let through and have not reported back. */
  const running = new Set<string>();
  /** What the user last chose. A turn that we start must not swap a read-only agent for the default one. */
  const choices = new Map<string, { agent: string; model: { providerID: string; modelID: string } }>();
  let isDisposed = false;
  // opencode does not wait for the handlers of its events, so hooks queue to keep their order.
  let queue: Promise<Reply> = Promise.resolve({});

  function identity(session: string): { session_id: string; agent_id?: string } {
    const root = roots.get(session);
    return root ? { session_id: root, agent_id: session } : { session_id: session };
  }

  async function hook(name: string, session: string, fields: object = {}): Promise<Reply> {
    const payload = { hook_event_name: name, cwd: directory, ...identity(session), ...fields };
    queue = queue.then(() => run(payload, directory));
    const reply = await queue;
    if (reply.systemMessage) {
      client.tui.showToast({ body: { message: reply.systemMessage, variant: "warning" } }).catch(() => {});
    }
    return reply;
  }

  async function context(name: string, session: string, fields?: object): Promise<string | undefined> {
    return (await hook(name, session, fields)).hookSpecificOutput?.additionalContext;
  }

  function call(input: { tool: string; callID: string }, args: unknown): object {
    return { tool_name: input.tool, tool_input: args, tool_use_id: input.callID };
  }

  function startTurn(id: string, text: string): void {
    const body = { ...choices.get(id), parts: [{ type: "text" as const, text }] };
    const prompt = () => client.session.promptAsync({ path: { id }, body });
    setTimeout(() => isDisposed || prompt().catch(() => {}), SETTLE_MS).unref();
  }

  async function stop(session: string): Promise<void> {
    const name = roots.has(session) ? "SubagentStop" : interrupted.has(session) ? "Interrupt" : "Stop";
    const { reason } = await hook(name, session);
    if (reason) startTurn(session, reason);
  }

  async function answerBell(): Promise<void> {
    for (const session of isDisposed ? [] : started) {
      const { reason } = await listen("FileChanged", session, directory);
      if (reason) startTurn(session, reason);
    }
  }

  // `elbow message --wake` replaces a file, which need not exist yet.
  void listen("SessionStart", "", directory).then(({ hookSpecificOutput }) => {
    for (const bell of hookSpecificOutput?.watchPaths ?? []) {
      watchFile(bell, { persistent: false, interval: BELL_POLL_MS }, () => void answerBell());
    }
  });

  return {
    config: async (config) => {
      config.mcp = { elbow: { type: "local", command: [installed.binary, "mcp", ...installed.flags] }, ...config.mcp };
    },

    "shell.env": async ({ sessionID }, { env }) => {
      if (!sessionID) return;
      const { session_id, agent_id } = identity(sessionID);
      Object.assign(env, { ELBOW_OPENCODE_SESSION: session_id, ELBOW_OPENCODE_SUBAGENT: agent_id ?? "" });
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      interrupted.delete(sessionID);
      choices.set(sessionID, { agent: message.agent, model: message.model });
      const names = briefed.has(sessionID) ? ["UserPromptSubmit"] : ["SessionStart", "UserPromptSubmit"];
      if (!roots.has(sessionID)) started.add(sessionID);
      briefed.add(sessionID);
      for (const name of roots.has(sessionID) ? ["SubagentStart"] : names) {
        const text = await context(name, sessionID);
        // Parts are kept in the order of their ids.
        const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}e`;
        if (text) parts.push({ type: "text", id, sessionID, messageID: message.id, text, synthetic: true });
      }
    },

    "tool.execute.before": async (input, { args }) => {
      if (!TOOLS.test(input.tool) || input.tool === "read") return;
      const reply = await hook("PreToolUse", input.sessionID, call(input, args));
      const denial = reply.hookSpecificOutput?.permissionDecisionReason;
      if (denial) throw new Error(denial);
      running.add(input.callID);
    },

    "tool.execute.after": async (input, output) => {
      running.delete(input.callID);
      // The replies of the MCP tools carry the news themselves.
      if (!TOOLS.test(input.tool) || typeof output?.output !== "string") return;
      const text = await context("PostToolUse", input.sessionID, call(input, input.args));
      if (text) output.output += `\n\n${text}`;
    },

    event: async ({ event }) => {
      if (event.type === "session.created") {
        const { id, parentID } = event.properties.info;
        if (parentID) roots.set(id, roots.get(parentID) ?? parentID);
      } else if (event.type === "message.part.updated") {
        const { part } = event.properties;
        if (part.type === "tool" && part.state.status === "error" && running.delete(part.callID)) {
          await hook("PostToolUseFailure", part.sessionID, call(part, part.state.input));
        }
      } else if (event.type === "session.error" && event.properties.sessionID) {
        interrupted.add(event.properties.sessionID);
      } else if (event.type === "session.idle") {
        await stop(event.properties.sessionID);
      } else if (event.type === "session.compacted") {
        briefed.delete(event.properties.sessionID);
      } else if (event.type === "session.deleted" && started.delete(event.properties.info.id)) {
        await hook("SessionEnd", event.properties.info.id);
      }
    },

    dispose: async () => {
      isDisposed = true;
      await Promise.all([...started].map((session) => hook("SessionEnd", session)));
    },
  };
};
