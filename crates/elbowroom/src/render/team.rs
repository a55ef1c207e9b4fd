//! Joining and leaving a team, and its tokens.

use elbowroom_engine::Error;
use elbowroom_engine::team::{Holder, Join, Joining, Left, Moved, Standing};

use super::Page;
use super::words::{count, name, plain, some_of};

fn amounts(items: usize, facts: usize, pads: usize, messages: usize) -> String {
    format!(
        "{}, {}, {} and {}",
        count(items, "item"),
        count(facts, "fact"),
        count(pads, "pad"),
        count(messages, "message")
    )
}

fn member(project: &str, person: &str, read_only: bool) -> String {
    format!("project {} as @{}{}", name(project), name(person), if read_only { " (read-only)" } else { "" })
}

impl Page {
    pub(crate) fn what_is_shared(&mut self) {
        self.line("Shared with the team: items, messages, facts and pads; each session's name and intent; and the");
        self.line("paths that it claims or has lately edited. The content of files never leaves this machine.");
    }

    pub(crate) fn would_join(&mut self, Join { membership, brings, .. }: &Join) {
        self.line(format!(
            "This would join {}.",
            member(&membership.project, &membership.origin.person, !membership.may_write)
        ));
        if let Some(own) = brings {
            self.line(format!("It would move {} there.", amounts(own.items, own.facts, own.pads, own.messages)));
        }
    }

    pub(crate) fn joined(&mut self, Joining { server, project, person, read_only, moved }: &Joining) {
        self.line(format!("Joined {}, at {}.", member(project, person, *read_only), plain(server)));
        let Some(Moved { items, messages, facts, pads, known, reconciled, renamed }) = moved else { return };
        if items + messages + facts + pads + known > 0 {
            let known = if *known > 0 { format!(" It had {} already.", count(*known, "other")) } else { String::new() };
            self.line(format!("Moved {} there.{known}", amounts(*items, *facts, *pads, *messages)));
        }
        if !reconciled.is_empty() {
            let ids = some_of(reconciled, self.shown(reconciled).len(), |id| name(id));
            self.line(format!("Merged with the project's own: {ids}."));
        }
        self.list(renamed, |_, (old, new)| {
            format!("The project has another {}, so yours is now {}.", name(old), name(new))
        });
    }

    pub(crate) fn left_team(&mut self, Left { project, has_copy, kept }: &Left) {
        let amounts = amounts(kept.items, kept.facts, kept.pads, kept.messages);
        self.line(match has_copy {
            true => format!("Left project {}, with a copy of its {amounts}. The team keeps its own.", name(project)),
            false => format!("Left project {} unheard. Back from before joining: {amounts}.", name(project)),
        });
    }

    pub(super) fn team(&mut self, Standing { server, project, person, read_only, trouble }: &Standing) {
        let at = server.as_ref().map(|server| format!(", at {}", plain(server))).unwrap_or_default();
        let board = if trouble.is_some() { " Its board cannot be shown." } else { "" };
        self.line(format!("Team: {}{at}.{board}", member(project, person, *read_only)));
    }

    /// For a reply that was made without the server.
    pub(crate) fn missed(&mut self, error: &Error) {
        self.line(format!("Note: {} What is said of teammates may be out of date.", plain(&error.message)));
    }

    pub(crate) fn token_added(&mut self, Holder { person, project, read_only, .. }: &Holder) {
        self.line(format!("This token joins {}. It is not shown again.", member(project, person, *read_only)));
    }

    pub(crate) fn tokens(&mut self, tokens: &[Holder]) {
        self.line(format!("{}.", count(tokens.len(), "token")));
        self.table(tokens, |page, token| {
            let access = if token.read_only { "reads" } else { "writes" }.to_owned();
            [
                token.id.clone(),
                name(&token.project),
                format!("@{}", name(&token.person)),
                access,
                format!("added {}", page.ago(token.created_at)),
            ]
        });
    }

    pub(crate) fn tokens_revoked(&mut self, tokens: &[Holder]) {
        self.list(tokens, |_, token| {
            format!("Revoked {}, for {}.", token.id, member(&token.project, &token.person, token.read_only))
        });
    }
}
