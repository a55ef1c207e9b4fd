//! The JSON Lines that `bd export` writes.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;

use super::{Draft, on_line};
use crate::item::ItemStatus;
use crate::item::fields::checked_priority;
use crate::text::quote;
use crate::{Error, Result, Time};

#[derive(Deserialize)]
struct Bead {
    #[serde(rename = "_type")]
    record: Option<String>,
    id: Option<String>,
    title: Option<String>,
    description: Option<String>,
    design: Option<String>,
    acceptance_criteria: Option<String>,
    notes: Option<String>,
    close_reason: Option<String>,
    status: Option<String>,
    defer_until: Option<String>,
    is_template: Option<bool>,
    priority: Option<i64>,
    labels: Option<Vec<String>>,
    dependencies: Option<Vec<Dependency>>,
    comments: Option<Vec<Comment>>,
}

#[derive(Deserialize)]
struct Dependency {
    depends_on_id: String,
    #[serde(rename = "type")]
    relation: Option<String>,
}

#[derive(Deserialize)]
struct Comment {
    author: Option<String>,
    text: String,
}

pub(super) fn read(text: &str, now: Time) -> Result<Vec<Draft>> {
    let (mut drafts, mut ids) = (Vec::new(), HashSet::new());
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        let Some(draft) = draft(number, line, now).map_err(on_line(number))? else { continue };
        if !ids.insert(draft.name.to_lowercase()) {
            return Err(on_line(number)(Error::bad_input(format!("The id {} comes twice.", quote(&draft.name)))));
        }
        drafts.push(draft);
    }
    // Epics are often marked as blocked by their children, on which they wait in any case.
    let parents: HashMap<_, _> = drafts.iter().map(|draft| (draft.name.clone(), draft.parent.clone())).collect();
    for Draft { name, after, .. } in &mut drafts {
        after.retain(|other| parents.get(other).is_none_or(|parent| parent.as_ref() != Some(name)));
    }
    Ok(drafts)
}

/// `None` for a deleted issue, and for a record that is no issue.
fn draft(number: usize, line: &str, now: Time) -> Result<Option<Draft>> {
    let bead: Bead = serde_json::from_str(line).map_err(|error| {
        let cause = error.to_string().replace(" at line 1 column ", " at column ");
        Error::bad_input(format!("This is not an issue as beads exports it: {}.", crate::text::cut(&cause, 200)))
    })?;
    if bead.record.is_some_and(|record| record != "issue") || bead.status.as_deref() == Some("tombstone") {
        return Ok(None);
    }
    let missing = |field| Error::bad_input(format!("The issue has no `{field}`."));
    let (id, title) = (bead.id.ok_or_else(|| missing("id"))?, bead.title.ok_or_else(|| missing("title"))?);
    let mut draft = Draft { is_keyed: true, ..Draft::new(number, id, &title, ItemStatus::Open) };
    for Dependency { depends_on_id, relation } in bead.dependencies.unwrap_or_default() {
        match relation.as_deref().unwrap_or("blocks") {
            "parent-child" => draft.parent = draft.parent.or(Some(depends_on_id)),
            "blocks" | "waits-for" | "conditional-blocks" => draft.after.push(depends_on_id),
            _ => {}
        }
    }
    draft.status = match &*bead.status.unwrap_or_default().trim().to_lowercase() {
        "" | "open" | "in_progress" | "hooked" => ItemStatus::Open,
        "blocked" if !draft.after.is_empty() => ItemStatus::Open,
        "closed" => ItemStatus::Done,
        // Deferred, blocked by something unnamed, or of a status of their own: beads would not offer it either.
        _ => ItemStatus::Parked,
    };
    // Go writes a time that is not set as the year 1.
    let until = bead.defer_until.filter(|time| !time.is_empty() && !time.starts_with("0001-"));
    let until = until.map(|time| time.parse::<Time>()).transpose()?.filter(|until| *until > now);
    if draft.status == ItemStatus::Open && (until.is_some() || bead.is_template == Some(true)) {
        draft.status = ItemStatus::Parked;
    }
    draft.priority = bead.priority.map(checked_priority).transpose()?;
    let sections = [
        ("", bead.description),
        ("Design:\n", bead.design),
        ("Acceptance criteria:\n", bead.acceptance_criteria),
        ("Notes:\n", bead.notes),
        ("Closed: ", bead.close_reason),
        ("Deferred until ", until.map(|until| until.to_string())),
        ("Labels: ", bead.labels.map(|labels| labels.join(", "))),
    ];
    for (label, text) in sections {
        draft.body.extend(text.filter(|text| !text.trim().is_empty()).map(|text| format!("{label}{text}\n\n")));
    }
    let comments = bead.comments.unwrap_or_default().into_iter();
    draft.notes = comments.map(|comment| (comment.author.unwrap_or_else(|| "beads".into()), comment.text)).collect();
    Ok(Some(draft))
}
