// Bringing what another has appended to a pad, or to one of its sections, into a draft.

/**
 * `mine` with the lines that `theirs` adds to `base`. Null if they did more than that, or the place is in doubt.
 * @type {(base: string, mine: string, theirs: string) => string | null}
 */
export function withAppended(base, mine, theirs) {
  let end = base.length;
  while (base[end - 1] === "\n") end--;
  if (!theirs.startsWith(base.slice(0, end))) return withInserted(base, mine, theirs);
  if (end > 0 && theirs[end] !== "\n") return null;
  // A save whose reply was lost comes back as if it were another's.
  if (mine.startsWith(theirs)) return mine;
  if (end === 0) return mine ? `${mine}\n\n${theirs}` : theirs;
  const ending = base.slice(end);
  return (mine.endsWith(ending) ? mine.slice(0, mine.length - ending.length) : mine) + theirs.slice(end);
}

/** @type {typeof withAppended} */
function withInserted(base, mine, theirs) {
  let same = 0;
  while (same < base.length && base[same] === theirs[same]) same++;
  const at = base.slice(0, same).lastIndexOf("\n") + 1;
  const [head, tail] = [base.slice(0, at), base.slice(at)];
  const added = theirs.slice(at, at + Math.max(0, theirs.length - base.length));
  if (!added.endsWith("\n") || head + added + tail !== theirs) return null;
  if (mine.startsWith(head + added)) return null;
  if (mine.endsWith(`\n${tail}`)) return mine.slice(0, -tail.length) + added + tail;
  return mine.startsWith(head) ? head + added + mine.slice(at) : null;
}
