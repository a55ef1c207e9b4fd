//! A command line, forecast against a small imaginary repository. Nothing is run.
#![no_main]

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use elbowroom_shell::{Act, Dirty, FileKind, Forecast, Impact, Status, World};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| elbowroom_fuzz::check(bytes, 1 << 14, properties));

fn properties(line: &str) {
    let found = forecast(line);
    assert!(found.impacts.iter().all(|impact| impact.path.is_absolute()), "{found:?}");
    assert_eq!(found.impacts.iter().collect::<HashSet<_>>().len(), found.impacts.len(), "{found:?}");
    let has_marks = |text: &str| text.contains(['\u{1}', '\u{2}']);
    let is_leaked = found.impacts.iter().any(|impact| has_marks(&impact.path.to_string_lossy()));
    assert!(!is_leaked || has_marks(line) || line.contains('\\'), "the parser's own marks are in {found:?}");

    // No text can hide a command before it.
    let preceded = forecast(&format!("rm README.md\n{line}"));
    let removal = Impact { path: "/repo/README.md".into(), act: Act::Remove };
    assert!(preceded.opaque || preceded.impacts.contains(&removal), "{preceded:?}");

    // Quoted text is only text, and hides nothing after it.
    if !line.contains('\0') && !line.contains("THE_END") {
        let escaped = line.replace('\\', r"\\").replace('$', r"\$").replace('`', r"\`");
        for quoting in [
            format!("echo '{}'", line.replace('\'', r"'\''")),
            format!("echo \"{}\"", escaped.replace('"', "\\\"")),
            format!("cat <<THE_END\n{escaped}\nTHE_END"),
            format!("echo \"$(cat <<'THE_END'\n{line}\nTHE_END\n)\""),
            format!("# {}", line.replace('\n', "\n#")),
        ] {
            let quoted = forecast(&format!("{quoting}\nrm README.md"));
            assert!(
                quoted.impacts == [removal.clone()] || (quoted.opaque && line.len() > 4_000),
                "{quoting}: {quoted:?}"
            );
        }
    }
}

fn forecast(line: &str) -> Forecast {
    elbowroom_shell::forecast(line, Path::new("/repo"), &Repository)
}

struct Repository;

const FILES: [&str; 8] = [
    "/repo/README.md",
    "/repo/app/[id]/page.tsx",
    "/repo/docs/user guide.md",
    "/repo/notes/plan.md",
    "/repo/source",
    "/repo/src/main.rs",
    "/repo/src/peer.rs",
    "/repo/src/staged.rs",
];

impl World for Repository {
    fn home(&self) -> Option<PathBuf> {
        Some("/home".into())
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        assert!(path.is_absolute(), "{path:?} would be looked for in the hook's own folder");
        let file = FILES.iter().map(Path::new).find(|file| file.starts_with(path))?;
        Some(match file == path {
            true if file.ends_with("source") => FileKind::LinkToDir,
            true => FileKind::File,
            false => FileKind::Dir,
        })
    }

    fn list(&self, dir: &Path) -> Vec<String> {
        let child = |file: &&str| Some(Path::new(file).strip_prefix(dir).ok()?.iter().next()?.to_str()?.to_owned());
        FILES.iter().filter_map(child).collect()
    }

    fn real_path(&self, dir: &Path) -> PathBuf {
        if dir == Path::new("/repo/source") { "/repo/src".into() } else { dir.to_owned() }
    }

    fn status(&self, dir: &Path) -> Option<Rc<Status>> {
        let dirty = |(path, staged, unstaged): (&str, bool, bool)| {
            let untracked = !staged && !unstaged;
            Dirty { path: path.to_owned(), staged, unstaged, untracked, in_head: !untracked }
        };
        let entries = [
            ("app/[id]/page.tsx", true, true),
            ("notes/plan.md", false, false),
            ("src/peer.rs", false, true),
            ("src/staged.rs", true, false),
        ];
        let status = || Status { root: "/repo".into(), entries: entries.map(dirty).into(), has_conflict: false };
        dir.starts_with("/repo").then(|| Rc::new(status()))
    }

    fn branch(&self, _: &Path) -> Option<String> {
        Some("main".to_owned())
    }

    fn is_revision(&self, _: &Path, word: &str) -> bool {
        assert!(!word.starts_with('-'), "git would take {word:?} for an option");
        ["HEAD", "main", "feature"].iter().any(|name| word.starts_with(name))
    }

    fn is_tracked(&self, path: &Path) -> bool {
        self.kind(path).is_some() && !path.starts_with("/repo/notes")
    }

    fn git_alias(&self, _: &Path, name: &str) -> Option<String> {
        match name {
            "co" => Some("checkout".to_owned()),
            "nuke" => Some("!git reset --hard && git clean -fd".to_owned()),
            _ => None,
        }
    }
}
