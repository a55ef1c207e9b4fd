//! Checks matching and overlap against a naive matcher that is tried on every small path.

use std::sync::LazyLock;

use elbowroom_pattern::Pattern;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const ATOMS: &[&str] = &["a", "b", ".", "*", "*", "?", "[ab]", "[!a]", "[.b]", "{a,b.}", "{,*}"];

/// A segment's atoms, or `None` for `**`.
type Model = Vec<Option<Vec<&'static str>>>;

fn spell(model: &Model) -> String {
    let segments = model.iter().map(|segment| segment.as_ref().map_or("**".to_owned(), |atoms| atoms.concat()));
    segments.collect::<Vec<_>>().join("/")
}

fn name_matches(atoms: &[&str], name: &str) -> bool {
    let Some((atom, rest)) = atoms.split_first() else { return name.is_empty() };
    let ends = name.char_indices().map(|(at, _)| at).chain([name.len()]);
    ends.map(|end| name.split_at(end)).any(|(head, tail)| {
        let one = head.chars().count() == 1;
        let taken = match *atom {
            "*" | "{,*}" => true,
            "?" => one,
            "[ab]" => head == "a" || head == "b",
            "[!a]" => one && head != "a",
            "[.b]" => head == "." || head == "b",
            "{a,b.}" => head == "a" || head == "b.",
            literal => head == literal,
        };
        taken && name_matches(rest, tail)
    })
}

fn path_matches(model: &[Option<Vec<&str>>], names: &[&str]) -> bool {
    match model {
        [] => names.is_empty(),
        [None] => !names.is_empty(),
        [None, rest @ ..] => (0..=names.len()).any(|skip| path_matches(rest, &names[skip..])),
        [Some(atoms), rest @ ..] => {
            names.first().is_some_and(|name| name_matches(atoms, name)) && path_matches(rest, &names[1..])
        }
    }
}

fn joined(left: &[String], glue: &str, right: &[String]) -> Vec<String> {
    left.iter().flat_map(|a| right.iter().map(move |b| format!("{a}{glue}{b}"))).collect()
}

/// Names of up to four characters alone, of up to two in pairs, and of one in threes and fours.
static PATHS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let one = ["a", "b", "c", "."].map(String::from).to_vec();
    let two = joined(&one, "", &one);
    let short = [one.clone(), two.clone()].concat();
    let pairs = joined(&one, "/", &one);
    let all = [
        joined(&short, "", &two),
        joined(&short, "/", &short),
        joined(&pairs, "/", &one),
        joined(&pairs, "/", &pairs),
        short,
    ];
    all.concat().into_iter().filter(|path| is_normal(path)).collect()
});

fn is_normal(path: &str) -> bool {
    path.split('/').all(|name| !matches!(name, "" | "." | ".."))
}

fn models() -> impl Strategy<Value = Model> {
    let atoms = prop::collection::vec(prop::sample::select(ATOMS), 1..4).prop_filter("not a segment", |atoms| {
        // Braces could leave these as "", ".", ".." or "**", which mean something else.
        let all_of = |set: &[&str]| atoms.iter().all(|atom| set.contains(atom));
        !all_of(&[".", "{,*}"]) && (atoms.len() == 1 || !all_of(&["*", "{,*}"]))
    });
    prop::collection::vec(prop::option::weighted(0.75, atoms), 1..4)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn matching_and_index_keys_agree_with_brute_force(model in models()) {
        let pattern = Pattern::parse(&spell(&model)).unwrap();
        prop_assert_eq!(&Pattern::decode(&pattern.encode()).unwrap(), &pattern);
        let (head, needle, ending) = (pattern.head(), pattern.needle(), pattern.ending());
        for path in PATHS.iter() {
            let expected = path_matches(&model, &path.split('/').collect::<Vec<_>>());
            prop_assert_eq!(pattern.matches(path), expected, "{}", path);
            let is_beneath = head.is_empty() || format!("{path}/").starts_with(&format!("{head}/"));
            prop_assert!(!expected || (is_beneath && path.contains(&needle) && path.ends_with(&ending)), "{}", path);
        }
    }

    #[test]
    fn overlap_agrees_with_brute_force(a in models(), b in models()) {
        let (ours, theirs) = (Pattern::parse(&spell(&a)).unwrap(), Pattern::parse(&spell(&b)).unwrap());
        let in_both = |path: &str| {
            let names: Vec<&str> = path.split('/').collect();
            path_matches(&a, &names) && path_matches(&b, &names)
        };
        let example = ours.overlap(&theirs);
        prop_assert_eq!(example.is_some(), theirs.overlap(&ours).is_some());
        match example {
            // The naive matcher does not know that a segment also matches its own spelling.
            Some(path) if path.contains(['[', '{']) => prop_assert!(ours.matches(&path) && theirs.matches(&path)),
            Some(path) => prop_assert!(is_normal(&path) && in_both(&path), "{}", path),
            None => prop_assert_eq!(PATHS.iter().find(|path| in_both(path)), None),
        }
    }
}
