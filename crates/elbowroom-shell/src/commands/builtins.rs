//! Builtins that change the shell itself, and `test`.

use std::path::Path;
use std::rc::Rc;

use crate::FileKind;
use crate::options::Options;
use crate::shell::{Exit, Jump, Outcome, Shell};
use crate::text::Text;

/// Whether `name=value` among this command's arguments is an assignment.
pub(crate) fn is_declaration(name: &str) -> bool {
    matches!(name, "export" | "local" | "declare" | "typeset" | "readonly")
}

pub(super) fn cd(shell: &mut Shell, options: &Options) -> Outcome {
    let target = match &options.operands[..] {
        [] => shell.variable("HOME"),
        [target] if target.is("") => return Outcome::silent(Exit::Success),
        [target] if target.is("-") => shell.variable("OLDPWD"),
        [target] => target.clone(),
        _ => Text::Unknown,
    };
    let dir = shell.path(&target).map(|dir| logical(&dir));
    let dir = match dir {
        Some(dir) if shell.disk.is_dir(&dir) => Some(Rc::from(dir)),
        Some(_) if !shell.disk_is_stale() => return Outcome::failed(),
        _ => None,
    };
    let exit = if dir.is_some() { Exit::Success } else { Exit::Hopeful };
    let previous = shell.variable("PWD");
    shell.scope.set("OLDPWD", vec![previous]);
    shell.scope.cwd = dir;
    Outcome::silent(exit)
}

/// `cd` goes back up through a link the way it came.
fn logical(path: &Path) -> std::path::PathBuf {
    path.components().fold(std::path::PathBuf::new(), |mut dir, component| {
        match component {
            std::path::Component::ParentDir => drop(dir.pop()),
            _ => dir.push(component),
        }
        dir
    })
}

pub(super) fn pushd(shell: &mut Shell, options: &Options) -> Outcome {
    let previous = shell.scope.cwd.clone();
    if options.operands.first().is_none_or(|target| target.known().is_some_and(|text| text.starts_with('+'))) {
        shell.scope.cwd = None;
        shell.scope.pushed_dirs.fill(None);
        return Outcome::done();
    }
    let exit = cd(shell, options).exit;
    if exit != Exit::Failure {
        shell.scope.pushed_dirs.push(previous);
    }
    Outcome { exit, ..Outcome::done() }
}

pub(super) fn popd(shell: &mut Shell, options: &Options) -> Outcome {
    shell.scope.cwd = shell.scope.pushed_dirs.pop().flatten().filter(|_| options.operands.is_empty());
    Outcome::done()
}

/// The names among a declaration's operands. Plain assignments have been made already; quoted ones are made here.
fn declared_names(shell: &mut Shell, options: &Options) -> Vec<String> {
    let mut names = Vec::new();
    for operand in &options.operands {
        let Some(text) = operand.known() else {
            shell.opaque();
            continue;
        };
        let (name, value) = text.split_once('=').map_or((text, None), |(name, value)| (name, Some(value)));
        if let Some(value) = value {
            shell.assign(name, vec![value.into()]);
        }
        names.push(name.to_owned());
    }
    names
}

pub(super) fn export(shell: &mut Shell, options: &Options) -> Outcome {
    for name in declared_names(shell, options) {
        shell.scope.export(&name);
    }
    Outcome::done()
}

pub(super) fn local(shell: &mut Shell, options: &Options) -> Outcome {
    for name in declared_names(shell, options) {
        if options.has("x") {
            shell.scope.export(&name);
        }
        shell.scope.locals.insert(name.into());
    }
    Outcome::done()
}

pub(super) fn unset(shell: &mut Shell, options: &Options) -> Outcome {
    for name in declared_names(shell, options) {
        shell.scope.set(&name, Vec::new());
    }
    Outcome::silent(Exit::Success)
}

pub(super) fn read(shell: &mut Shell, options: &Options) -> Outcome {
    let name = match &options.operands[..] {
        _ if options.has_any(&["u", "n", "a"]) => None,
        [] => Some("REPLY"),
        [name] => name.known(),
        _ => None,
    };
    let end = options.value("d").map_or(Some('\n'), |end| Some(end.known()?.chars().next().unwrap_or('\0')));
    shell.spend(shell.stdin.text.len() / 16);
    if let (Some(name), Some(end), Some(blanks), Text::Known(input)) =
        (name, end, shell.separators(), &shell.stdin.text)
    {
        let complete = input.find(end);
        let line = &input[..complete.unwrap_or(input.len())];
        let value = if options.has("r") || !line.contains('\\') {
            line.trim_matches(|c: char| c.is_whitespace() && blanks.contains(c)).into()
        } else {
            Text::Unknown
        };
        shell.stdin.text = complete.map_or("", |at| &input[at + end.len_utf8()..]).into();
        shell.assign(name, vec![value]);
        return Outcome::silent(Some(complete.is_some()).into());
    }
    shell.stdin.text = shell.stdin.text.some_lines();
    shell.lacked_words = true;
    for name in options.operands.iter().chain(options.value("a")).chain([&"REPLY".into()]) {
        match name.known() {
            Some(name) => shell.assign(name, vec![shell.stdin.text.clone()]),
            None => drop(shell.opaque()),
        }
    }
    Outcome::silent(Exit::Hopeful)
}

pub(super) fn shift(shell: &mut Shell, args: &[Text]) -> Outcome {
    let count = args.first().map_or(Some(1), |count| count.known()?.parse().ok());
    let rest = shell.scope.values("@").zip(count).and_then(|(values, count)| values.get(count..));
    let rest = rest.map_or(vec![Text::Unknown], <[Text]>::to_vec);
    shell.spend(rest.iter().map(|value| crate::limits::cost::WORD + value.len()).sum());
    shell.scope.set("@", rest);
    Outcome::silent(Exit::Hopeful)
}

pub(super) fn set(shell: &mut Shell, args: &[Text]) -> Outcome {
    let mut rest = args;
    while let [arg, after @ ..] = rest {
        let Some(flags) = arg.known().filter(|flags| flags.starts_with(['-', '+']) && *flags != "--") else {
            shell.scope.set("@", if arg.is("--") { after } else { rest }.to_vec());
            break;
        };
        let name = after.first().filter(|_| flags.ends_with('o'));
        rest = &after[usize::from(name.is_some())..];
        let turns = |flag, long| flags.contains(flag) || name.is_some_and(|name| name.is(long));
        let settings = &mut shell.scope.settings;
        for (setting, flag, long) in [(&mut settings.errexit, 'e', "errexit"), (&mut settings.noglob, 'f', "noglob")] {
            if turns(flag, long) {
                *setting = flags.starts_with('-');
            }
        }
        settings.pipefail |= name.is_some_and(|name| name.is("pipefail"));
    }
    Outcome::done()
}

pub(super) fn shopt(shell: &mut Shell, options: &Options) -> Outcome {
    for name in options.operands.iter().filter(|_| options.has_any(&["s", "u"])) {
        let settings = &mut shell.scope.settings;
        let setting = match name.known() {
            Some("dotglob") => &mut settings.dotglob,
            Some("nullglob") => &mut settings.nullglob,
            Some("globstar") => &mut settings.globstar,
            _ => return shell.opaque(),
        };
        *setting = options.has("s");
    }
    Outcome::done()
}

pub(super) fn exit(shell: &mut Shell, args: &[Text]) -> Outcome {
    jump(shell, Jump::Exit, args)
}

pub(super) fn leave_function(shell: &mut Shell, args: &[Text]) -> Outcome {
    jump(shell, Jump::Return, args)
}

pub(super) fn leave_loop(shell: &mut Shell, args: &[Text]) -> Outcome {
    if args.is_empty() { jump(shell, Jump::Break, args) } else { shell.opaque() }
}

pub(super) fn next_round(shell: &mut Shell, args: &[Text]) -> Outcome {
    if args.is_empty() { jump(shell, Jump::Continue, args) } else { shell.opaque() }
}

fn jump(shell: &mut Shell, jump: Jump, args: &[Text]) -> Outcome {
    // Bash ignores one that has nowhere to go.
    if shell.can_jump(jump) {
        shell.jump = Some(jump);
    }
    Outcome::silent(args.first().and_then(Text::known).map_or(Exit::Hopeful, |status| Some(status == "0").into()))
}

pub(super) fn test(shell: &mut Shell, args: &[Text]) -> Outcome {
    let args = args.strip_suffix(&["]".into()]).unwrap_or(args);
    let (negated, args) = match args {
        [first, rest @ ..] if first.is("!") && !rest.is_empty() => (true, rest),
        _ => (false, args),
    };
    let value = match args {
        [] => Some(false),
        [operand] => unary_test(shell, "-n", operand),
        [Text::Known(operator), operand] => unary_test(shell, operator, operand),
        [Text::Known(left), Text::Known(operator), Text::Known(right)] => match operator.as_str() {
            "=" | "==" => Some(left == right),
            "!=" => Some(left != right),
            _ => None,
        },
        _ => None,
    };
    Outcome::silent(value.map(|value| value != negated).into())
}

/// The value of a test such as `-f path`, if it can be decided.
pub(crate) fn unary_test(shell: &Shell, operator: &str, operand: &Text) -> Option<bool> {
    if matches!(operator, "-n" | "-z") {
        return Some(operand.known()?.is_empty() == (operator == "-z"));
    }
    let kind = shell.disk.kind(&shell.path(operand).filter(|_| !shell.disk_is_stale())?);
    match (operator, kind) {
        ("-e" | "-f" | "-d" | "-s" | "-r" | "-w" | "-x" | "-L", None) => Some(false),
        (_, Some(FileKind::Link)) => None,
        ("-e", _) => Some(true),
        ("-f", _) => Some(kind == Some(FileKind::File)),
        ("-d", _) => Some(kind != Some(FileKind::File)),
        _ => None,
    }
}
