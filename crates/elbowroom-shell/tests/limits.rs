//! No line may panic, overflow the stack or run away. None of these lines is run.

#![cfg(unix)]

use std::path::{Path, PathBuf};
use std::rc::Rc;

use elbowroom_shell::{Act, Dirty, FileKind, Forecast, Status, World, forecast};

/// A tree without end, in which `d0` to `d9` are directories and all else is a file, with 20,000 untracked files.
struct Endless(Rc<Status>);

impl Endless {
    fn new() -> Self {
        let untracked =
            |n| Dirty { path: format!("d0/f{n}"), staged: false, unstaged: false, untracked: true, in_head: false };
        Self(Rc::new(Status { root: "/d0".into(), entries: (0..20_000).map(untracked).collect(), has_conflict: false }))
    }

    fn forecast(&self, line: &str) -> Forecast {
        forecast(line, Path::new("/d0"), self)
    }
}

impl World for Endless {
    fn home(&self) -> Option<PathBuf> {
        None
    }
    fn kind(&self, path: &Path) -> Option<FileKind> {
        let is_dir = path.file_name().is_none_or(|name| name.len() == 2 && name.as_encoded_bytes()[0] == b'd');
        Some(if is_dir { FileKind::Dir } else { FileKind::File })
    }
    fn list(&self, _: &Path) -> Vec<String> {
        (0..10).map(|n| format!("d{n}")).chain(["a".repeat(200)]).collect()
    }
    fn real_path(&self, dir: &Path) -> PathBuf {
        dir.to_owned()
    }
    fn status(&self, _: &Path) -> Option<Rc<Status>> {
        Some(self.0.clone())
    }
    fn branch(&self, _: &Path) -> Option<String> {
        None
    }
    fn is_revision(&self, _: &Path, _: &str) -> bool {
        false
    }
    fn is_tracked(&self, _: &Path) -> bool {
        false
    }
    fn git_alias(&self, _: &Path, name: &str) -> Option<String> {
        Some(if name == "twice" { "!git twice; git twice".to_owned() } else { name.to_owned() })
    }
}

/// Runs a test within the stack that the main thread has on Windows.
fn on_small_stack(test: fn(&Endless)) {
    std::thread::Builder::new().stack_size(1 << 20).spawn(move || test(&Endless::new())).unwrap().join().unwrap();
}

#[test]
fn deep_nesting_is_opaque() {
    on_small_stack(|world| {
        let pairs = [
            ("( ", " )"),
            ("((", ") ) "),
            ("{ ", "; }"),
            ("echo $(", ")"),
            ("echo \"${a:-", "}\""),
            ("echo $((", "))"),
            ("if a; then ", "; fi"),
            ("if false; then :; el", "; fi"),
            ("case a in a) ", " ;; esac"),
            ("case a in a|esac) ", "\nesac"),
            ("while :; do ", "; done"),
            ("f() { ", "; }"),
            ("cat <(", ")"),
            ("coproc ", ""),
            ("a[", "]"),
            ("{a,", "}"),
            ("[[ ! ", " ]]"),
            ("eval ", ""),
            ("env ", ""),
            ("xargs ", ""),
            ("cat <<E\n$(", ")\nE\n"),
            ("find . -exec find . ! ! ! ! ! ! ! ! ! ! ! ! ! ! ! ! ! ", " \\;"),
        ];
        for (open, close) in pairs {
            for depth in [6, 12, 15, 60, 3_000, 200_000] {
                for closed in [0, depth] {
                    let forecast = world.forecast(&format!("{}ls{}", open.repeat(depth), close.repeat(closed)));
                    assert!(forecast.opaque || depth < 60, "{open:?} {depth} times");
                }
            }
        }
    });
}

#[test]
fn explosions_are_opaque() {
    on_small_stack(|world| {
        let lines = [
            "a".repeat(64 << 20),
            "ls;".repeat(1 << 20),
            format!("cat <<E\n{}\nE", "$a".repeat(1 << 20)),
            format!("[[ a{} ]]", " && a".repeat(5_000)),
            format!("rm {}", "{a,b}".repeat(16)),
            format!("rm {}", "{0..9}".repeat(10)),
            "rm {-9223372036854775808..9223372036854775807}".to_owned(),
            "rm */*/*/*/*/*/*/*".to_owned(),
            "shopt -s globstar; rm **/**/**/x".to_owned(),
            "find . -name x -delete".to_owned(),
            "cp -r d1 d2; chmod -R +x .".to_owned(),
            format!("a=aaaaaaaa; {} rm $a", "a=$a$a$a$a;".repeat(40)),
            format!("a=(a b); {} rm $a", "a+=(\"${a[@]}\" \"${a[@]}\");".repeat(40)),
            format!("a=a; {} rm $a", format!("a=${{a//a/{}}};", "a".repeat(4_000)).repeat(9)),
            format!("{} :; {}", "for a in {1..99}; do ".repeat(5), "done; ".repeat(5)),
            "f() { f | f & }; f".to_owned(),
            "a='eval $a; eval $a'; eval $a".to_owned(),
            "git itself; git twice".to_owned(),
            "for n in {1..9999}; do git reset; git add -A; done".to_owned(),
            "for n in {1..9999}; do git checkout x$n; done".to_owned(),
            format!("git add {}", "'*a*b*c' ".repeat(5_000)),
            format!("printf '{}%s' {{1..9999}} | sh", "a".repeat(1 << 20)),
            format!("echo {{1..9999}} | xargs -n1 echo '{}'", "a".repeat(1 << 20)),
            format!("cat <<'E' | while read a; do :; done\n{}E", "a\n".repeat(1 << 20)),
            format!("mkdir -p {0}; for n in {{1..9999}}; do touch {0}$n; done", "a/".repeat(2_000)),
            format!("rm -{}", "f".repeat(50_000)),
            "echo 99999999999999999999>a".to_owned(),
        ];
        for line in lines {
            assert!(world.forecast(&line).opaque, "{line:.80}");
        }
    });
}

#[test]
fn large_honest_lines_are_understood() {
    on_small_stack(|world| {
        let body = "if (a) { $(\"#b\").c(`${d} it's`); } ((( EOFX\n".repeat(25_000);
        assert!(body.len() > 1 << 20);
        let plain = "Some text of a usual length, with a $variable in it\n".repeat(25_000);
        for (line, impacts) in [
            (format!("cat > a <<'EOF'\n{body}EOF\nrm b"), 2),
            (format!("cat > a <<EOF\n{plain}EOF\nrm b"), 2),
            (format!("echo \"$(cat <<'EOF'\n{body}EOF\n)\" > a"), 1),
            (format!("apply_patch <<'EOF'\n*** Add File: a\n{body}EOF"), 1),
            ("git add -A".to_owned(), 20_000),
            ("git ls-files -o --exclude-standard | xargs git add".to_owned(), 20_000),
        ] {
            let forecast = world.forecast(&line);
            assert_eq!((forecast.opaque, forecast.impacts.len()), (false, impacts), "{line:.60}");
        }
    });
}

#[test]
fn a_walk_past_the_limit_does_not_hide_what_follows() {
    let forecast = Endless::new().forecast("find . -name x -delete; rm b");
    assert_eq!(forecast.impacts.iter().map(|impact| &impact.act).collect::<Vec<_>>(), [&Act::Remove]);
}

#[test]
fn mangled_lines_give_absolute_paths_and_no_panic() {
    on_small_stack(|_| {
        let entries = Endless::new().0.entries[..3].to_vec();
        let world = Endless(Rc::new(Status { root: "/d0".into(), entries, has_conflict: false }));
        let cases = include_str!("lines.txt").lines().filter(|line| !line.starts_with('#'));
        let lines: Vec<Vec<char>> =
            cases.filter_map(|line| Some(line.get(8..)?.replace('⏎', "\n").chars().collect())).collect();
        let noise: Vec<char> = "'\"`$(){}[]<>|&;\\\n #~*?!-=/:%@,.09é\u{1}\u{2}\u{a0}\r".chars().collect();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3_000 {
            let mut line = random.choice(&lines).unwrap().clone();
            for _ in 0..random.usize(1..5) {
                let (at, other) = (random.usize(..=line.len()), random.choice(&lines).unwrap());
                match random.u8(..4) {
                    0 => drop(line.splice(at..at, other[random.usize(..other.len())..].iter().copied())),
                    1 => drop(line.drain(at..line.len().min(at + random.usize(..4)))),
                    _ => line.insert(at, *random.choice(&noise).unwrap()),
                }
            }
            let line: String = line.into_iter().collect();
            let forecast = std::panic::catch_unwind(|| world.forecast(&line)).unwrap_or_else(|_| panic!("{line:?}"));
            assert!(forecast.impacts.iter().all(|impact| impact.path.is_absolute()), "{line:?}");
        }
    });
}
