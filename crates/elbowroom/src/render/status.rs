//! The whole picture.

use elbowroom_engine::session::CROWD;
use elbowroom_engine::status::Status;

use super::Page;
use super::words::{self, count, name, plain, quoted};
use crate::hook::Failure;

impl Page {
    pub(crate) fn status(&mut self, status: &Status, failure: Option<&Failure>) {
        self.inbox(&status.board);
        let counts = match status.uncounted {
            true => format!("Over {CROWD} sessions have been active lately, so claims are not counted"),
            false => {
                let sessions = count(status.sessions.len() + status.more_sessions, "session");
                format!("{sessions}, {}", count(status.claims.len() + status.more, "live claim"))
            }
        };
        self.line(format!("{counts}. Mode: {}.", status.mode));
        status.team.iter().for_each(|team| self.team(team));
        self.board(&status.board);
        if !status.sessions.is_empty() {
            self.line("\nSessions");
        }
        self.table(&status.sessions, |page, session| {
            let you = if status.you.as_ref() == Some(&session.who.session) { " (you)" } else { "" };
            let elsewhere = session.worktree != status.worktree;
            [
                name(&session.who.name) + you,
                page.presence(&session.who),
                if elsewhere { format!("in {}", words::worktree(&session.worktree)) } else { String::new() },
                session.who.intent.as_deref().map(quoted).unwrap_or_default(),
            ]
        });
        self.rest_unless(status.uncounted, status.more_sessions);
        if !status.claims.is_empty() {
            self.line("\nClaims");
        }
        self.claims(&status.claims);
        self.rest_unless(status.uncounted, status.more);
        if status.stale_count > 0 {
            let stale = count(status.stale_count, "stale claim");
            self.line(format!("\n{stale}, in nobody's way: see `elbow owners --stale`, or clear with `elbow gc`."));
        }
        self.losses(&status.lost);
        if let Some(failure) = failure {
            let (when, why) = (self.ago(Some(failure.at)), plain(&failure.message));
            self.line(format!("\nA hook failed {when}, and its call ran unchecked: {why}"));
        }
    }
}
