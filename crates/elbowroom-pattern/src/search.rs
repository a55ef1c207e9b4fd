//! The two searches that segments and whole globs share.

/// Matches `items` against `parts`, where a star spans any number of items and every other part takes one.
///
/// Only the latest star is ever retried, so the time is at most the product of the two lengths.
pub(crate) fn wildcard_match<P, I>(
    parts: &[P],
    items: &[I],
    is_star: impl Fn(&P) -> bool,
    takes: impl Fn(&P, &I) -> bool,
) -> bool {
    let (mut part, mut item) = (0, 0);
    let mut retry = None;
    while item < items.len() {
        match parts.get(part) {
            Some(next) if is_star(next) => {
                part += 1;
                retry = Some((part, item + 1));
            }
            Some(next) if takes(next, &items[item]) => (part, item) = (part + 1, item + 1),
            _ => {
                let Some(resume) = retry else { return false };
                (part, item) = resume;
                retry = Some((part, item + 1));
            }
        }
    }
    parts[part..].iter().all(is_star)
}

/// Breadth-first search over numbered states. Returns the labels along a shortest way from state 0 to `goal`.
pub(crate) fn shortest_way<L: Clone>(
    goal: usize,
    mut moves: impl FnMut(usize, &mut dyn FnMut(usize, Option<L>)),
) -> Option<Vec<L>> {
    let mut seen = vec![false; goal + 1];
    // (state, index of the entry that it was reached from, label); doubles as the queue.
    let mut reached: Vec<(usize, usize, Option<L>)> = vec![(0, 0, None)];
    seen[0] = true;
    let mut next = 0;
    while reached.get(next)?.0 != goal {
        moves(reached[next].0, &mut |state, label| {
            if !std::mem::replace(&mut seen[state], true) {
                reached.push((state, next, label));
            }
        });
        next += 1;
    }
    let mut labels = Vec::new();
    while next != 0 {
        labels.extend(reached[next].2.clone());
        next = reached[next].1;
    }
    labels.reverse();
    Some(labels)
}
