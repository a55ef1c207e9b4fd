// The engine's replies, as far as the page reads them. Times are RFC 3339, or null when unreadable.

export type Time = string | null;

export interface Who {
  session: string;
  name: string;
  agent: string;
  intent: string | null;
  session_state: "active" | "quiet" | "ended";
  active_at: Time;
}

export interface Presence extends Who {
  parent: string | null;
  worktree: string;
  started_at: Time;
  claims: number;
}

export interface Claim extends Who {
  kind: "repo" | "item" | "resource" | "area" | "file";
  subject: string;
  worktree: string;
  reason: string | null;
  while_active: boolean;
  claimed_at: Time;
  expires_at: Time;
}

export interface Item {
  key: string;
  revision: number;
  title: string;
  status: "open" | "parked" | "assumed" | "done" | "archived";
  kind: "task" | "question" | "request";
  priority: number;
  list: string | null;
  for: string | null;
  parent: string | null;
  paths: string[];
  attempts: number;
  answer: string | null;
  askers: string[];
  updated_at: Time;
}

export interface Entry extends Item {
  waits_on: string[];
  holder: Claim | null;
}

export interface Details extends Entry {
  body: string;
  notes: { by: string; at: Time; text: string }[];
  prerequisites: Item[];
  children: Item[];
  blocks: string[];
}

export interface Items {
  items: Entry[];
  more: number;
}

export interface Message {
  id: number;
  session: string;
  from: string;
  text: string;
  sent_at: Time;
}

export interface Change {
  id: number;
  path: string;
  session: string | null;
  name: string | null;
  certainty: "certain" | "likely" | "unknown";
  added: number;
  deleted: number;
  at: Time;
  removed_by: string | null;
  worktree: string;
  diff: string | null;
}

export interface Happening {
  id: number;
  at: Time;
  session: string | null;
  name: string | null;
  kind: string;
  path: string | null;
  summary: string;
}

export interface Work {
  author: Who | null;
  files: number;
  added: number;
  deleted: number;
}

export interface Picture {
  now: string;
  root: string;
  mode: string;
  worktree: string;
  sessions: Presence[];
  claims: Claim[];
  lost: Change[];
  more_lost: number;
  board: { inbox: Items; unread: Message[]; ready: number; claimed: number; blocked: number; done: number };
  columns: Record<"ready" | "claimed" | "blocked" | "done", Items>;
  work: Work[];
  overlaps: { path: string; sessions: Who[]; same_worktree: boolean }[];
  more_overlaps: number;
  events: Happening[];
  team?: { trouble: { message: string } | null };
  hook_failure: { at: Time; message: string } | null;
}

export interface Tile {
  path: string;
  is_folder: boolean;
  files: number;
  busy: number;
  held_by: string[];
  changed_by: (string | null)[];
  overlap: boolean;
  children: Tile[];
  more: number;
}

export interface Pad {
  id: string;
  title: string;
  state: "active" | "archived" | "trash";
  revision: number;
  updated_at: Time;
  updated_by: string;
}

export interface PadText extends Pad {
  body: string;
}

export interface Revision {
  revision: number;
  action: string;
  section: string | null;
  by: string;
  at: Time;
  added: number;
  deleted: number;
  diff: string | null;
}

/** By the name of the request. */
export interface Replies {
  wait: number;
  scan: null;
  picture: Picture;
  map: Tile;
  diffs: { changes: Change[]; more: number };
  activity: { events: Happening[]; more: number };
  item: Details;
  add: Entry;
  update: Entry & { outcome: string; unblocked: Item[] };
  message: { waiting_for: unknown[] };
  news: { news: unknown[] };
  delivered: null;
  revoke: Claim | null;
  restore: { restored: Change[]; conflicts: Change[] };
  pads: { pads: (Pad & { attached: Who[]; excerpt: string | null })[]; more: number };
  pad: PadText & { attached: Who[] };
  "pad-history": { revisions: Revision[]; more: number };
  "pad-create": PadText;
  "pad-write": PadText;
  "pad-move": Pad & { in_use_by: Who[] };
}
