//! Commands that write text to files.

use super::readers::{show_files, take_input};
use super::{Rule, scripts};
use crate::disk::Made;
use crate::options::Options;
use crate::shell::{Exit, Outcome, Shell};
use crate::text::Text;
use crate::{Act, patch_impacts};

const SED: &str = "n|quiet|silent e|expression= f|file= E|r|regexp-extended i|in-place? s|separate z|null-data \
    u|unbuffered l|line-length= posix debug sandbox follow-symlinks";

pub(super) fn sed(shell: &mut Shell, args: &[Text]) -> Outcome {
    // BSD sed spells "no backup" as `-i ''`.
    let mut args = args.to_vec();
    args.dedup_by(|suffix, flag| flag.is("-i") && suffix.is(""));
    Rule::Writer(SED, run_sed).run(shell, &args)
}

fn run_sed(shell: &mut Shell, options: &Options) -> Outcome {
    let (scripts, files) = match options.operands.split_first() {
        Some((script, files)) if !options.has_any(&["expression", "file"]) => (vec![script], files),
        _ => (options.values("expression").collect(), &options.operands[..]),
    };
    let script = scripts.into_iter().map(Text::known).collect::<Option<Vec<_>>>().map(|lines| lines.join("\n"));
    shell.opaque_if(options.has("file") || !script.is_some_and(|script| scripts::sed_is_pure(&script)));
    if options.has("in-place") {
        return edit_in_place(shell, files, options.value("in-place"));
    }
    Outcome { output: Text::Unknown, ..show_files(shell, files) }
}

pub(super) fn awk(shell: &mut Shell, options: &Options) -> Outcome {
    let [program, files @ ..] = &options.operands[..] else { return Outcome::failed() };
    shell.opaque_if(!program.known().is_some_and(scripts::awk_is_pure));
    match options.value("include") {
        Some(library) if library.is("inplace") => edit_in_place(shell, files, None),
        Some(_) => shell.opaque(),
        None => {
            take_input(shell, files, false);
            Outcome::done()
        }
    }
}

pub(super) fn perl(shell: &mut Shell, options: &Options) -> Outcome {
    if !options.has_any(&["e", "E"]) || !options.has_any(&["p", "n"]) {
        return shell.opaque();
    }
    let mut scripts = options.values("e").chain(options.values("E"));
    shell.opaque_if(options.has("F") || !scripts.all(|text| text.known().is_some_and(scripts::perl_is_pure)));
    if options.has("i") {
        return edit_in_place(shell, &options.operands, options.value("i"));
    }
    take_input(shell, &options.operands, false);
    Outcome::done()
}

fn edit_in_place(shell: &mut Shell, files: &[Text], backup_suffix: Option<&Text>) -> Outcome {
    for file in files {
        let Some(path) = shell.target(file).filter(|path| shell.disk.exists(path)) else { continue };
        shell.write(file, Act::Edit);
        match backup_suffix.and_then(Text::known) {
            None | Some("") => {}
            Some(suffix) if suffix.contains(['*', '/']) => drop(shell.opaque()),
            Some(suffix) => {
                shell.write(&Text::Known(format!("{}{suffix}", path.display())), Act::Overwrite);
                shell.read(path, false);
            }
        }
    }
    Outcome::silent(Exit::Hopeful)
}

pub(super) fn apply_patch(shell: &mut Shell, args: &[Text]) -> Outcome {
    let patch = args.first().cloned().unwrap_or_else(|| shell.take_stdin().text);
    let (Some(patch), Some(cwd)) = (patch.known(), shell.scope.cwd.clone()) else { return shell.opaque() };
    if !shell.spend(patch.len() + patch.matches("*** ").count() * cwd.as_os_str().len()) {
        return shell.opaque();
    }
    for impact in patch_impacts(patch, &cwd) {
        let made = if matches!(impact.act, Act::Edit | Act::Overwrite) { Made::File } else { Made::Nothing };
        if let Some(path) = shell.target(&impact.path.as_path().into()) {
            shell.change(path, impact.act, made);
        }
    }
    Outcome::done()
}

pub(super) fn tee(shell: &mut Shell, options: &Options) -> Outcome {
    for file in &options.operands {
        shell.write(file, if options.has("append") { Act::Edit } else { Act::Overwrite });
    }
    Outcome { relays: true, ..Outcome::prints(take_input(shell, &[], true)) }
}

pub(super) fn dd(shell: &mut Shell, args: &[Text]) -> Outcome {
    let Some(args) = args.iter().map(Text::known).collect::<Option<Vec<_>>>() else { return shell.opaque() };
    let keeps_rest = args.iter().any(|arg| arg.contains("notrunc") || arg.starts_with("seek="));
    if let Some(file) = args.iter().rev().find_map(|arg| arg.strip_prefix("of=")) {
        shell.opaque_if(file.starts_with('~'));
        shell.write(&file.into(), if keeps_rest { Act::Edit } else { Act::Overwrite });
    }
    Outcome::done()
}
