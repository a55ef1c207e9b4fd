//! Commands that print their arguments, followed because the output often names files.

use crate::shell::{Exit, Outcome, Shell};
use crate::text::{self, Text};

pub(crate) fn line(mut text: Text) -> Outcome {
    text.append(&"\n".into());
    Outcome { output: text, ..Outcome::silent(Exit::Success) }
}

pub(super) fn echo(_: &mut Shell, args: &[Text]) -> Outcome {
    let is_flags = |word: &&str| {
        word.len() > 1 && word.strip_prefix('-').is_some_and(|flags| flags.chars().all(|flag| "neE".contains(flag)))
    };
    let flags: Vec<&str> = args.iter().map_while(|arg| arg.known().filter(is_flags)).collect();
    let has = |flag| flags.iter().any(|flags| flags.contains(flag));
    let mut text = Text::join(&args[flags.len()..]);
    if let (true, Some(escaped)) = (has('e'), text.known()) {
        text = format(&escaped.replace('%', "%%"), &mut [].iter()).unwrap_or(Text::Unknown);
    }
    if has('n') { Outcome::prints(text) } else { line(text) }
}

pub(super) fn printf(shell: &mut Shell, args: &[Text]) -> Outcome {
    let (template, values) = match args {
        [flag, Text::Known(name), ..] if flag.is("-v") => {
            shell.assign(name, vec![Text::Unknown]);
            return Outcome::done();
        }
        [dashes, Text::Known(template), values @ ..] if dashes.is("--") => (template, values),
        [Text::Known(template), values @ ..] => (template, values),
        _ => return Outcome::done(),
    };
    let mut values = values.iter();
    let mut output = Text::empty();
    // The format is used again for as long as it takes values.
    loop {
        let left = values.len();
        let Some(text) = format(template, &mut values).filter(|_| shell.spend(template.len() * 4)) else {
            return Outcome::done();
        };
        output.append(&text);
        if values.len() == 0 || values.len() == left {
            return Outcome::prints(output);
        }
    }
}

/// `None` if the format has more than `%s` and the usual escapes.
fn format(template: &str, values: &mut std::slice::Iter<Text>) -> Option<Text> {
    let mut output = Text::empty();
    let mut rest = template;
    while let Some(at) = rest.find(['%', '\\']) {
        output.append(&rest[..at].into());
        let directive = rest.get(at..at + 2)?;
        rest = &rest[at + 2..];
        output.append(&match directive {
            "%s" => values.next().cloned().unwrap_or_else(Text::empty),
            "%%" => "%".into(),
            "\\0" if !rest.starts_with(|c: char| c.is_ascii_digit()) => "\0".into(),
            _ => Text::Known(text::unescape(directive.strip_prefix('\\')?.chars().next()?)?.into()),
        });
    }
    output.append(&rest.into());
    Some(output)
}

pub(super) fn dirname(_: &mut Shell, args: &[Text]) -> Outcome {
    let [Text::Known(path)] = args else { return line(Text::join(args).some_lines()) };
    line(match path.trim_end_matches('/').rsplit_once('/') {
        Some((dir, _)) if !dir.is_empty() => dir.into(),
        _ if path.starts_with('/') => "/".into(),
        _ => ".".into(),
    })
}

pub(super) fn basename(_: &mut Shell, args: &[Text]) -> Outcome {
    let (path, suffix) = match args {
        [Text::Known(path)] => (path, ""),
        [Text::Known(path), Text::Known(suffix)] if !path.starts_with('-') => (path, suffix.as_str()),
        _ => return line(Text::join(args).some_lines()),
    };
    let name = path.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    line(name.strip_suffix(suffix).filter(|stem| !stem.is_empty()).unwrap_or(name).into())
}
