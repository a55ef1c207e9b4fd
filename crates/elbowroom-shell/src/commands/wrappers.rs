//! Commands that run other commands.

use super::run;
use crate::limits::cost;
use crate::options::Options;
use crate::shell::{Exit, Jump, Outcome, Shell};
use crate::text::Text;

pub(super) const XARGS: &str = "0|null d|delimiter= I= i|replace? n|max-args= L|max-lines= P|max-procs= \
    r|no-run-if-empty t|verbose x|exit";

pub(super) fn transparent(shell: &mut Shell, options: &Options) -> Outcome {
    shell.subshell(|shell| run(shell, &options.operands))
}

pub(super) fn builtin(shell: &mut Shell, options: &Options) -> Outcome {
    run(shell, &options.operands)
}

pub(super) fn exec(shell: &mut Shell, options: &Options) -> Outcome {
    let outcome = transparent(shell, options);
    if options.operands.is_empty() {
        // Its redirections last, so what later commands read is no longer known.
        shell.stdin = Text::Unknown.into();
    } else {
        shell.jump = Some(Jump::Exit);
    }
    outcome
}

pub(super) fn timeout(shell: &mut Shell, options: &Options) -> Outcome {
    let outcome = shell.subshell(|shell| run(shell, options.operands.get(1..).unwrap_or_default()));
    Outcome { exit: Exit::Hopeful, ..outcome }
}

/// `env` and `sudo`: assignments, then a command.
pub(super) fn env(shell: &mut Shell, options: &Options) -> Outcome {
    shell.subshell(|shell| {
        if let Some(dir) = options.value("chdir") {
            shell.enter(dir);
        }
        let mut command = &options.operands[..];
        while let Some((name, value)) = command.first().and_then(|word| word.known()?.split_once('=')) {
            shell.assign(name, vec![value.into()]);
            shell.scope.export(name);
            command = &command[1..];
        }
        if command.is_empty() { Outcome::done() } else { run(shell, command) }
    })
}

pub(super) fn shell(shell: &mut Shell, options: &Options) -> Outcome {
    let (script, parameters) = match &options.operands[..] {
        [script, rest @ ..] if options.has("c") => (script.clone(), rest.get(1..).unwrap_or_default()),
        operands if operands.is_empty() || options.has("s") => (shell.take_stdin().text, operands),
        _ => return shell.opaque(),
    };
    let Some(script) = script.known() else { return shell.opaque() };
    shell.subshell(|shell| {
        shell.scope = shell.scope.inherited();
        shell.scope.set("@", parameters.to_vec());
        if let Some(name) = options.operands.get(1).filter(|_| options.has("c")) {
            shell.scope.set("0", vec![name.clone()]);
        }
        shell.scope.settings.errexit = options.has("e");
        shell.scope.settings.pipefail = options.has("o");
        shell.run_text(script)
    })
}

pub(super) fn eval(shell: &mut Shell, args: &[Text]) -> Outcome {
    match Text::join(args).known() {
        Some(script) => shell.run_text(script),
        None => shell.opaque(),
    }
}

/// The words with `value` in place of `marker`.
pub(super) fn substitute(shell: &Shell, words: &[Text], marker: &str, value: &Text) -> Vec<Text> {
    let fill = |word: &Text| {
        let Some(text) = word.known().filter(|text| text.contains(marker)) else { return word.clone() };
        match value.known() {
            Some(value) if shell.spend(text.len() * value.len()) => Text::Known(text.replace(marker, value)),
            _ if text.starts_with(marker) => value.some_lines(),
            _ => word.some_lines(),
        }
    };
    words.iter().map(|word| if shell.spend(cost::WORD + word.len()) { fill(word) } else { Text::Unknown }).collect()
}

pub(super) fn xargs(shell: &mut Shell, options: &Options) -> Outcome {
    let input = shell.take_stdin().text;
    let marker = options.value("I").or(options.value("replace")).cloned();
    let marker = marker.or_else(|| options.has("replace").then(|| "{}".into()));
    let items = input.known().and_then(|text| items(shell, text, options, marker.is_some()));
    shell.lacked_words |= items.is_none();
    let items = items.unwrap_or_else(|| vec![input.some_lines()]);
    let command = if options.operands.is_empty() { &["echo".into()][..] } else { &options.operands };

    let size = match (&marker, options.value("max-args").or(options.value("max-lines"))) {
        (Some(_), _) => Some(1),
        (None, Some(size)) => size.known().and_then(|size| size.parse().ok()).filter(|&size| size > 0),
        (None, None) => Some(usize::MAX),
    };
    let Some(size) = size else { return shell.opaque() };
    let runs_bare = items.is_empty() && marker.is_none() && !options.has("no-run-if-empty");
    let mut outcome = Outcome::silent(Exit::Hopeful);
    for batch in items.chunks(size).chain(runs_bare.then_some(&[][..])) {
        outcome.then(shell.subshell(|shell| match marker.as_ref().map(Text::known) {
            None => run(shell, &[command, batch].concat()),
            Some(Some(marker)) if !marker.is_empty() => {
                let words = substitute(shell, command, marker, &batch[0]);
                run(shell, &words)
            }
            Some(_) => shell.opaque(),
        }));
    }
    Outcome { exit: Exit::Hopeful, relays: false, ..outcome }
}

/// The arguments that `xargs` reads from a text, unless they are quoted.
fn items(shell: &Shell, text: &str, options: &Options, by_line: bool) -> Option<Vec<Text>> {
    let delimiter = match options.value("delimiter") {
        _ if options.has("null") => Some('\0'),
        Some(delimiter) if delimiter.is("\\n") => Some('\n'),
        Some(delimiter) => Some(delimiter.known()?.parse().ok()?),
        None if text.contains(['\'', '"', '\\', '\0']) => return None,
        None => None,
    };
    let items: Box<dyn Iterator<Item = &str>> = match delimiter {
        Some(delimiter) => Box::new(text.split_terminator(delimiter)),
        None if by_line => Box::new(text.split('\n').map(str::trim_start).filter(|line| !line.is_empty())),
        None => Box::new(text.split_ascii_whitespace()),
    };
    items.map(|item| shell.spend(cost::WORD + item.len()).then(|| item.into())).collect()
}
