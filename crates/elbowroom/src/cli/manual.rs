//! The command reference and the man page, made from the definitions that parse the command line.
//! A test makes them, so that their generator is no part of the binary.

use std::fs;
use std::path::Path;

use clap::{Arg, Command, CommandFactory};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use super::{Cli, EXIT_CODES};

const UPDATE: &str = "UPDATE_MANUAL=1 cargo test -p elbowroom --bin elbow manual";

#[test]
fn the_manual_is_up_to_date() {
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs");
    for (name, text) in [("commands.md", markdown()), ("elbow.1", man_page())] {
        if std::env::var_os("UPDATE_MANUAL").is_some() {
            fs::write(docs.join(name), &text).unwrap();
        }
        assert!(fs::read_to_string(docs.join(name)).unwrap() == text, "docs/{name} is out of date. Run: {UPDATE}");
    }
}

#[test]
fn the_manual_explains_every_command_and_argument() {
    let mut unexplained = Vec::new();
    for command in commands() {
        unexplained.extend(command.get_about().is_none().then(|| name(&command).to_owned()));
        let bare = shown(&command).filter(|arg| arg.get_help().is_none());
        unexplained.extend(bare.map(|arg| format!("{} {arg}", name(&command))));
    }
    assert!(unexplained.is_empty(), "These need a doc comment: {unexplained:#?}");
}

fn root() -> Command {
    let mut root = Cli::command().bin_name("elbow").disable_help_subcommand(true);
    root.build();
    root
}

/// Every command below the root, parents first, without the options that all of them take.
fn commands() -> Vec<Command> {
    fn below(root: &Command, parent: &Command) -> Vec<Command> {
        let is_common = |arg: &Arg| root.get_arguments().any(|common| common.get_id() == arg.get_id());
        let own = |arg: Arg| if is_common(&arg) { arg.hide(true) } else { arg };
        let visible = parent.get_subcommands().filter(|command| !command.is_hide_set());
        visible.flat_map(|command| [command.clone().mut_args(own)].into_iter().chain(below(root, command))).collect()
    }
    let root = root();
    below(&root, &root)
}

fn name(command: &Command) -> &str {
    command.get_bin_name().expect("building names every command")
}

fn shown(command: &Command) -> impl Iterator<Item = &Arg> {
    command.get_arguments().filter(|arg| !arg.is_hide_set())
}

fn description(command: &Command) -> String {
    let about = command.get_long_about().or(command.get_about()).unwrap_or_default().to_string();
    let aliases = command.get_visible_aliases().map(|alias| format!(" Also named `{alias}`."));
    let paragraphs: Vec<&str> = about.split("\n\n").map(|paragraph| paragraph.trim_end_matches('.')).collect();
    format!("{}.{}", paragraphs.join(".\n\n"), aliases.collect::<String>())
}

fn markdown() -> String {
    let mut page = format!(
        "# Commands\n\nThis page and the man page, `elbow.1`, are generated from the definitions that `--help` shows. \
         After changing a command:\n\n```sh\n{UPDATE}\n```\n\n\
         Exit codes, JSON, settings and limits are in the [reference](reference.md).\n\n## Options for every command\n{}",
        table(shown(&root()).filter(|arg| arg.is_global_set()))
    );
    for mut command in commands() {
        let usage = command.render_usage().to_string();
        let forms: Vec<&str> = usage.trim_start_matches("Usage:").lines().map(str::trim).collect();
        let level = "#".repeat(name(&command).split(' ').count());
        let (about, arguments) = (prose(&description(&command)), table(shown(&command)));
        page += &format!("\n{level} {}\n\n{about}\n\n```text\n{}\n```\n{arguments}", name(&command), forms.join("\n"));
    }
    page
}

fn table<'a>(arguments: impl Iterator<Item = &'a Arg>) -> String {
    let row = |arg: &Arg| {
        let short = arg.get_short().filter(|_| arg.get_long().is_some()).map(|short| format!("-{short}, "));
        let mut help = arg.get_long_help().or(arg.get_help()).unwrap_or_default().to_string().replace('\n', " ");
        if arg.get_action().takes_values() {
            let values = arg.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect();
            let defaults = arg.get_default_values().iter().map(|value| value.display().to_string()).collect();
            let lists: [(&str, Vec<String>); 2] = [("one of", values), ("default", defaults)];
            for (label, list) in lists.iter().filter(|(_, list)| !list.is_empty()) {
                help += &format!(" [{label}: {}]", list.join(", "));
            }
        }
        let cells = [format!("`{}{arg}`", short.unwrap_or_default()), prose(&help)];
        format!("| {} |\n", cells.map(|cell| cell.replace('|', r"\|")).join(" | "))
    };
    let rows: String = arguments.map(row).collect();
    if rows.is_empty() { rows } else { format!("\n| Argument | Meaning |\n|---|---|\n{rows}") }
}

/// Help is plain text but for its code spans.
fn prose(help: &str) -> String {
    let escape = |(index, part): (usize, &str)| match index % 2 {
        0 => part.replace('*', r"\*").replace('<', r"\<"),
        _ => part.to_owned(),
    };
    help.split('`').enumerate().map(escape).collect::<Vec<_>>().join("`")
}

/// One page, with a subsection for each command.
fn man_page() -> String {
    fn rendered(render: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> String {
        let mut bytes = Vec::new();
        render(&mut bytes).unwrap();
        // Each piece repeats the preamble.
        String::from_utf8(bytes).unwrap().replace(&Roff::new().render(), "")
    }
    let body =
        |section: String| -> String { section.split_inclusive('\n').filter(|line| !line.starts_with(".SH")).collect() };
    let paragraph = |text: &str| rendered(|out| Roff::new().control("PP", []).text([roman(text)]).to_writer(out));

    let root = Man::new(root()).title("ELBOW");
    let mut page = Roff::new().render();
    for section in
        [Man::render_title, Man::render_name_section, Man::render_synopsis_section, Man::render_options_section]
    {
        page += &rendered(|out| section(&root, out));
    }
    page += ".SH COMMANDS\n";
    for command in commands() {
        page += &format!(".SS \"{}\"\n", name(&command));
        let (about, man) = (paragraph(&description(&command)), Man::new(command));
        page += &body(rendered(|out| man.render_synopsis_section(out)));
        page += &about;
        page += &body(rendered(|out| man.render_options_section(out)));
    }
    page + ".SH \"EXIT STATUS\"\n" + &paragraph(EXIT_CODES)
}
