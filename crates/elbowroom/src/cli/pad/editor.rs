//! Editing a pad in the user's editor. Whatever goes wrong, what they typed stays on disk.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use elbowroom_engine::pad::{Edit, Guard, Part, ReadPad, WritePad, Written};
use elbowroom_engine::{Code, Error, Result};

use super::{Context, Exit, read_markdown};
use crate::environment;
use crate::render::Page;
use crate::render::words::shell_word;

pub(super) fn edit(context: &Context, pad: String, section: Option<String>) -> Result<Exit> {
    let editor = environment::variable("VISUAL").or_else(|| environment::variable("EDITOR")).ok_or_else(|| {
        Error::bad_input("Neither VISUAL nor EDITOR is set.").hint("Set one, or use `elbow pad replace`.")
    })?;
    let part = Part { section: section.clone(), ..Part::default() };
    let reading = context.run(ReadPad { pad: Some(pad), revision: None, part })?;
    let (pad, original) = (reading.pad, reading.body.unwrap_or_default());
    pad.require_active()?;
    let draft = start_draft(&original).map_err(|error| Error::io(&std::env::temp_dir(), &error))?;

    let saved = open(&editor, &draft).and_then(|()| read_markdown(&draft)).and_then(|text| {
        if text == original {
            return Ok(Written { pad: pad.clone(), body: text, change: None });
        }
        let edit = match section.clone() {
            Some(section) => Edit::Section { section, text },
            None => Edit::Replace { body: text },
        };
        context.run(WritePad { pad: pad.id.clone(), edit, guard: Guard::Revision(pad.revision) })
    });
    let written = saved.map_err(|error| {
        let draft = shell_word(&draft.to_string_lossy());
        let (verb, heading) = section.map_or(("replace", String::new()), |name| ("edit-section", format!(" {}", shell_word(&name))));
        let (first, revision) = match error.revisions {
            Some(both) => (format!("Work in what `elbow pad history {} --diff` shows, then save", pad.id), both.current_revision),
            None => ("Save".to_owned(), pad.revision),
        };
        error.hint(format!(
            "Your draft is kept in {draft}. {first} it with: elbow pad {verb} {}{heading} --from {draft} --revision {revision}",
            pad.id
        ))
    })?;
    // The pad has the text now, so a draft that cannot be removed is only litter.
    let _ = std::fs::remove_file(&draft);
    context.report_with_news(&written, Page::pad_written)
}

fn start_draft(text: &str) -> std::io::Result<PathBuf> {
    let (mut file, path) = tempfile::Builder::new().prefix("elbow-pad-").suffix(".md").tempfile()?.keep()?;
    file.write_all(text.as_bytes()).map(|()| path)
}

/// As for git, the editor is a shell command, such as `code --wait`.
fn open(editor: &str, draft: &Path) -> Result<()> {
    match Command::new("sh").arg("-c").arg(format!("{editor} \"$@\"")).arg("sh").arg(draft).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(Error::bad_input(format!("The editor failed ({status}). Nothing was written."))),
        Err(error) => Err(Error::new(Code::Io, format!("The editor could not be started: {error}."))),
    }
}
