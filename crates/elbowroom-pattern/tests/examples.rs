use elbowroom_pattern::{Error, Glob, Pattern, expand};

fn pattern(text: &str) -> Pattern {
    Pattern::parse(text).unwrap()
}

#[test]
fn overlap_and_its_example() {
    for (a, b, example) in [
        ("src/**/*.ts", "src/auth/**", Some("src/auth/x.ts")),
        ("lib/**/*.ts", "lib/**/*.md", None),
        ("src/*", "src/a/b", None),
        ("src/**", "src", None),
        ("**/test", "test", Some("test")),
        ("*", ".env", Some(".env")),
        ("a*", "*b", Some("ab")),
        ("*.{ts,tsx}", "?.tsx", Some("x.tsx")),
        ("{src/a,lib}/x", "*/*/*", Some("src/a/x")),
        ("[a-c]", "[c-e]", Some("c")),
        ("[a-c]", "[!a-c]", None),
        ("[!x]", "[!a-w]", Some("y")),
        ("[[:digit:]].sql", "7*", Some("7.sql")),
        ("v{08..10}/**", "v09/a", Some("v09/a")),
        ("?", ".*", None),
        (".?", "?.", None),
        ("..?", "?..", Some("...")),
        ("app/[id]/**", r"app/\[id]/page.tsx", Some("app/[id]/page.tsx")),
        ("app/[user-id]/*", r"app/\[user-id]/a", Some("app/[user-id]/a")),
        (r"app/\[id]/**", "app/i/page.tsx", None),
        ("{{name}}/*", "*/a", Some("{{name}}/a")),
        ("é?", "?é", Some("éé")),
    ] {
        assert_eq!(pattern(a).overlap(&pattern(b)).as_deref(), example, "{a} with {b}");
        assert_eq!(pattern(b).overlap(&pattern(a)).is_some(), example.is_some(), "{b} with {a}");
    }
}

#[test]
fn braces_expand_as_in_the_shell_and_keep_their_own_spelling() {
    assert_eq!(expand("a{b,c{d,e}}{,f}").unwrap(), ["ab", "abf", "acd", "acdf", "ace", "acef", "a{b,c{d,e}}{,f}"]);
    assert_eq!(expand(r"{a}\{b,c}").unwrap(), [r"{a}\{b,c}"]);
}

#[test]
fn bad_patterns_name_their_fault() {
    for (text, error) in [
        ("", Error::Empty),
        ("src/a\0b", Error::Nul),
        ("src/[a", Error::Unclosed('[')),
        ("src/{a,b", Error::Unclosed('{')),
        ("[z-a]", Error::EmptyClass("[z-a]".into())),
        ("[[:vowel:]]", Error::UnknownClass("vowel".into())),
        ("a\\", Error::LoneBackslash),
        ("*/../a", Error::ParentSegment),
        (&"a".repeat(1025), Error::TooLong),
        (&"{a,b}".repeat(200), Error::TooManyAlternatives),
        ("{1..99999999999999}", Error::TooManyAlternatives),
        (&format!("{}{}", "{a,b}".repeat(7), "c".repeat(900)), Error::TooManyAlternatives),
    ] {
        assert_eq!(Pattern::parse(text), Err(error), "{text}");
    }
}

#[test]
fn a_literal_path_survives_storage_whatever_it_holds() {
    let path = "a b/[id]/{x,y}/**/\\?\n";
    let stored = Pattern::decode(&Pattern::literal(path).encode()).unwrap();
    assert_eq!(stored.as_path().as_deref(), Some(path));
}

#[test]
fn heads_and_needles() {
    let keys = |pattern: Pattern| (pattern.head(), pattern.needle());
    assert_eq!(keys(pattern("src/auth/**/*.test.ts")), ("src/auth".into(), ".test.ts".into()));
    assert_eq!(keys(pattern("src/{a,b}/generated/*")), ("src".into(), "generated".into()));
    assert_eq!(keys([Glob::subtree("")].into_iter().collect()), (String::new(), String::new()));
    let endings =
        ["**/*.ts", "*.c", "*é.", "*s", "**/s", "*.{ts,js}", "*[ts]", r"*\["].map(|typed| pattern(typed).ending());
    assert_eq!(endings, ["ts", ".c", "é.", "", "", "", "", ""]);
}

#[test]
fn the_worst_patterns_within_the_limits_are_answered() {
    let stars = |last: &str| pattern(&format!("{}{last}", "*a".repeat(500)));
    assert_eq!(stars("b").overlap(&stars("c")), None);
    assert!(!stars("b").matches(&"a".repeat(4000)));
    let deep = |last: &str| pattern(&format!("{}{last}", "**/a/".repeat(200)));
    assert_eq!(deep("b").overlap(&deep("c")), None);
}
