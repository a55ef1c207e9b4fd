use insta::assert_snapshot;

use crate::common::Lab;

#[test]
fn bad_input_names_its_cause_exits_2_and_writes_nothing() {
    let lab = Lab::new();
    lab.sh("ln -s .. up && git init -q nested");
    let (long, braces) = ("a/".repeat(600), "{a,b}".repeat(100));
    let cases = [
        ("claim src --ttl 0", "above zero"),
        ("claim src --ttl -5", "not a duration"),
        ("claim src --ttl 1.5h", "not a duration"),
        ("claim src --ttl ''", "not a duration"),
        ("claim src --ttl NaN", "not a duration"),
        ("claim src --ttl 10081", "7 days"),
        ("claim src --ttl 99999999999999999999999d", "7 days"),
        ("claim src --wait soon", "not a duration"),
        ("claim src --pid 2147483646", "No running process"),
        ("claim src --pid 0", "No running process"),
        ("claim src --revision 3", "no revision"),
        ("claim src --colour", "no flag --colour"),
        ("claim", "No subject"),
        ("claim --file", "No subject"),
        ("claim ''", "is empty"),
        ("claim src 'src/[a'", "never closed"),
        ("claim 'src/{a,b'", "never closed"),
        ("claim 'src/*/../..'", "`..` cannot follow"),
        ("claim ../elsewhere", "outside this repository"),
        ("claim '{src,../x}/**'", "outside this repository"),
        ("claim /etc/passwd", "outside this repository"),
        ("claim up/home", "outside this repository"),
        ("claim nested/file", "outside this repository"),
        ("claim --file .git/config", "outside this repository"),
        ("claim --file src", "not one file"),
        ("claim --file 'src/*.mjs'", "not one file"),
        ("claim --resource ''", "is empty"),
        ("claim --repo --session 'a\u{1b}b'", "control character"),
        (&format!("claim {long}"), "longer than 1024 bytes"),
        (&format!("claim '{braces}'"), "braces expand"),
        (&format!("claim src --reason {}", "x".repeat(2001)), "longer than 2000"),
        ("release", "--all"),
        ("release --all src", "cannot be used with"),
        ("check", "required"),
        ("check ../x", "outside this repository"),
        ("preflight", "required"),
        ("preflight --staged a", "cannot be used with"),
        ("preflight a --fail-on often", "soft, hard"),
        ("intent ' '", "is empty"),
        ("log claim a", "cannot be logged"),
        ("activity --since yesterday", "not a duration"),
        ("config mode strict", "off, warn, guard or enforce"),
        ("config ttl.area 8d", "7 days"),
        ("config colour red", "no setting `colour`"),
        ("frobnicate", "frobnicate"),
    ];
    for (line, cause) in cases {
        assert!(lab.run("A", line).exits(2).says(cause).out.is_empty());
        let error = &lab.run("A", &format!("--json {line}")).exits(2).json()["error"];
        assert!(error["code"] == "bad_input" && error["message"].is_string(), "{error}");
        assert!(!lab.store().exists(), "{line}");
    }
    lab.run("A", "claim src --ttl 10080").exits(0);
}

#[test]
fn an_invented_flag_gets_the_line_that_was_meant() {
    let lab = Lab::new();
    assert_snapshot!(lab.run("A", "claim --id e1 --reason 'my task'").exits(2).err, @r"
    Error: `elbow claim` has no flag --id. It accepts --file, --resource, --team, --repo, --next, --list, --from, --once, --reason, --steal, --wait, --ttl, --pid, --revision, --force, --session, --json, --full, --help.
    Hint: You meant: elbow claim e1 --reason 'my task'
    ");
    lab.run("A", "check --path=src").exits(2).says("You meant: elbow check src");
}
