//! Commands that show, search or filter files.

use regex_lite::RegexBuilder;

use super::Rule;
use crate::Act;
use crate::options::Options;
use crate::shell::{Exit, Outcome, Shell};
use crate::text::Text;

pub(super) const GREP: &str = "e|regexp= f|file= m|max-count= A= B= C= include= exclude= exclude-dir= color? \
    l|files-with-matches L|files-without-match v|invert-match i|ignore-case q|quiet E|extended-regexp \
    F|fixed-strings x|line-regexp";
pub(super) const RIPGREP: &str = "pre=! hostname-bin=! e|regexp= f|file= g|glob= t|type= T|type-not= m|max-count= \
    r|replace= A= B= C= l|files-with-matches files";

/// Notes the files that a filter takes its input from, and returns its input if that is standard input alone.
pub(super) fn take_input(shell: &mut Shell, files: &[Text], shown: bool) -> Text {
    let mut text = Text::Unknown;
    if files.is_empty() || files.iter().any(|file| file.is("-")) {
        let input = shell.take_stdin();
        if let Some(file) = input.file {
            shell.read(file, shown);
        }
        if files.len() <= 1 {
            text = input.text;
        }
    }
    for file in files {
        if let Some(path) = shell.path(file) {
            shell.read(path, shown);
        }
    }
    text
}

pub(super) fn show_files(shell: &mut Shell, files: &[Text]) -> Outcome {
    Outcome { relays: true, ..Outcome::prints(take_input(shell, files, true).some_lines()) }
}

pub(super) fn show(shell: &mut Shell, options: &Options) -> Outcome {
    show_files(shell, &options.operands)
}

pub(super) fn cat(shell: &mut Shell, args: &[Text]) -> Outcome {
    if args.is_empty() {
        return Outcome { relays: true, ..Outcome::prints(take_input(shell, args, true)) };
    }
    Rule::Reader("", show).run(shell, args)
}

/// An operand such as `+!command` is run.
pub(super) fn less(shell: &mut Shell, options: &Options) -> Outcome {
    let runs = |text: &str| text.starts_with('+') && !text[1..].chars().all(|c| c.is_ascii_digit() || c == 'G');
    if options.operands.iter().filter_map(Text::known).any(runs) { shell.opaque() } else { show(shell, options) }
}

pub(super) fn bat(shell: &mut Shell, options: &Options) -> Outcome {
    if options.operands.first().is_some_and(|first| first.is("cache")) { shell.opaque() } else { show(shell, options) }
}

/// Uses its input without showing it as it is.
pub(super) fn inspect(shell: &mut Shell, options: &Options) -> Outcome {
    take_input(shell, &options.operands, false);
    Outcome::done()
}

pub(super) fn compare(_: &mut Shell, _: &Options) -> Outcome {
    Outcome { exit: Exit::Undecided, ..Outcome::done() }
}

/// Prints names or numbers.
pub(super) fn names(_: &mut Shell, _: &Options) -> Outcome {
    Outcome::prints(Text::Plain)
}

pub(super) fn sort(shell: &mut Shell, options: &Options) -> Outcome {
    let input = take_input(shell, &options.operands, false);
    if let Some(output) = options.value("output") {
        shell.write(output, if options.operands.contains(output) { Act::Edit } else { Act::Overwrite });
        return Outcome::silent(Exit::Hopeful);
    }
    // Order does not matter to a list of files, but `-u` with a key drops some.
    Outcome::prints(if options.has("key") { input.some_lines() } else { input })
}

/// A filter whose second operand is a file to write.
pub(super) fn filter_to_second(shell: &mut Shell, options: &Options) -> Outcome {
    let input = take_input(shell, options.operands.get(..1).unwrap_or_default(), false);
    match &options.operands[..] {
        [] | [Text::Known(_)] => {}
        [_, output] if !options.unrecognised => shell.write(output, Act::Overwrite),
        _ => return shell.opaque(),
    }
    Outcome::prints(input.some_lines())
}

pub(super) fn ls(shell: &mut Shell, args: &[Text]) -> Outcome {
    let options = Options::parse("1 d", args, &shell.disk.budget);
    if options.unrecognised || !shell.may_print_list() {
        return Outcome::prints(Text::Plain);
    }
    let list = || {
        let dir = match &options.operands[..] {
            [] => shell.path(&".".into())?,
            [only] => shell.path(only)?,
            _ => Default::default(),
        };
        if !options.has("d") && dir.is_absolute() && shell.disk.is_dir(&dir) {
            return Some(Text::list(shell.disk.list(&dir).iter().filter(|name| !name.starts_with('.')), '\n'));
        }
        let mut names = Vec::new();
        for operand in &options.operands {
            let path = shell.path(operand).filter(|path| options.has("d") || !shell.disk.is_dir(path))?;
            names.extend(operand.known().filter(|_| shell.disk.exists(&path)));
        }
        Some(Text::list(names, '\n'))
    };
    Outcome::prints(list().unwrap_or(Text::Plain))
}

/// The patterns and the files of a search.
fn patterns_and_files(options: &Options) -> (Vec<&Text>, &[Text]) {
    match options.operands.split_first() {
        Some((pattern, files)) if !options.has_any(&["regexp", "file"]) => (vec![pattern], files),
        _ => (options.values("regexp").collect(), &options.operands),
    }
}

pub(super) fn search(shell: &mut Shell, options: &Options) -> Outcome {
    let input = take_input(shell, patterns_and_files(options).1, false);
    let output = if options.has_any(&["files-with-matches", "files"]) { Text::Plain } else { input.some_lines() };
    Outcome { exit: Exit::Undecided, ..Outcome::prints(output) }
}

pub(super) fn grep(shell: &mut Shell, options: &Options) -> Outcome {
    let input = take_input(shell, patterns_and_files(options).1, false);
    if options.has_any(&["files-with-matches", "files-without-match"]) {
        return Outcome { exit: Exit::Undecided, ..Outcome::prints(Text::Plain) };
    }
    match input.known().and_then(|text| selected_lines(shell, text, options)) {
        Some(lines) if options.has("quiet") => Outcome::silent(Some(!lines.is_empty()).into()),
        Some(lines) => Outcome { exit: Some(!lines.is_empty()).into(), ..Outcome::prints(Text::list(lines, '\n')) },
        None => Outcome { exit: Exit::Undecided, ..Outcome::prints(input.some_lines()) },
    }
}

/// What `grep` lets through of a known text, such as a list of changed files.
fn selected_lines<'t>(shell: &Shell, text: &'t str, options: &Options) -> Option<Vec<&'t str>> {
    if options.unrecognised || options.has_any(&["file", "max-count", "A", "B", "C"]) {
        return None;
    }
    let patterns = patterns_and_files(options).0.into_iter().map(|pattern| translate(pattern.known()?, options));
    let mut pattern = patterns.collect::<Option<Vec<_>>>()?.join("|");
    if options.has("line-regexp") {
        pattern = format!("^(?:{pattern})$");
    }
    if !shell.spend((text.len() + 100).saturating_mul(pattern.len() + 1) * 2) {
        return None;
    }
    let regex = RegexBuilder::new(&pattern).case_insensitive(options.has("ignore-case")).nest_limit(16).build().ok()?;
    Some(text.split_terminator('\n').filter(|line| regex.is_match(line) != options.has("invert-match")).collect())
}

/// A POSIX pattern in the regex crate's syntax, unless it uses something whose meaning differs.
fn translate(pattern: &str, options: &Options) -> Option<String> {
    if pattern.contains(['\n', '{']) {
        return None;
    }
    if options.has("fixed-strings") {
        return Some(regex_lite::escape(pattern));
    }
    let is_basic = !options.has("extended-regexp");
    let mut regex = String::new();
    let mut chars = pattern.chars();
    while let Some(c) = chars.next() {
        let (c, escaped) =
            if c == '\\' { (chars.next().filter(|c| ".|()+?*[]$^/-".contains(*c))?, true) } else { (c, false) };
        if escaped != (is_basic && "|()+?".contains(c)) {
            regex.push('\\');
        }
        regex.push(c);
    }
    Some(regex)
}
