//! Leaving a team: the project's board becomes the clone's own. The team keeps all that it has.

use serde::Serialize;

use super::join::{AT_LEAVE, BACKUP, board, save_board, saved_board};
use super::line::Line;
use super::{Membership, mirror};
use crate::claim::{self, Kind};
use crate::export::{self, Export, Merged};
use crate::item::HUMAN;
use crate::session::Session;
use crate::team::origin::{AFAR, OWN_COPY, shown_worktree};
use crate::team::server::Depart;
use crate::{Caller, Engine, Error, Result};

pub struct Leave {
    /// Leaves even if the server cannot be asked, with the board that the clone had before it joined.
    pub force: bool,
}

#[derive(Debug, Clone, Serialize)]
pub struct Left {
    pub project: String,
    /// False if the server could not be asked.
    pub has_copy: bool,
    pub kept: Merged,
}

impl Leave {
    pub fn carry_out(self, engine: &Engine) -> Result<Left> {
        let line = Line::of(engine).ok_or_else(|| Error::bad_input("This clone has joined no team."))?;
        let (store_dir, nobody) = (&engine.workspace.store_dir, Caller::default());
        line.is_moving.set(true);
        let exported = match line.demand(&nobody, Export) {
            Err(error) if !self.force => {
                let hint =
                    "`elbow leave --force` leaves all the same, with the board that this clone had before it joined.";
                return Err(error.hint(hint));
            }
            exported => exported.ok(),
        };
        let has_copy = exported.is_some();
        let records = match exported {
            Some(exported) => (1..).zip(exported.records).collect(),
            None => saved_board(engine, BACKUP)?,
        };

        Membership { is_settled: false, ..line.membership.clone() }.save(store_dir)?;
        let own = format!("instr(worktree, ?1) = 1 OR (kind = 'area' AND worktree NOT {AFAR})");
        let mut held = engine.read(|tx| claim::Record::select(tx, &own, [OWN_COPY]))?;
        held.retain(|record| !record.subject.kind.is_paths() || record.came_with_item());
        if has_copy && line.membership.may_write {
            // Failing this, the clone's claims there run out.
            line.attempt(&nobody, Depart);
        }
        let kept = engine.write(|tx| {
            mirror::forget(tx)?;
            // The copies of facts lack their history, but with no server they are the newest that there is.
            has_copy.then(|| crate::fact::clear(tx)).transpose()?;
            let kept = export::add(tx, HUMAN, &records)?;
            for mut record in held {
                record.subject.worktree = shown_worktree(&record.subject.worktree).to_owned();
                let is_there =
                    record.subject.kind != Kind::Item || crate::item::Stored::find(tx, &record.subject.key)?.is_some();
                if let Some(holder) = Session::load(tx, &record.session)?.filter(|_| is_there) {
                    claim::carry_over(tx, &holder, record)?;
                }
            }
            tx.make_durable();
            Ok(kept)
        })?;
        save_board(engine, AT_LEAVE, &board(engine)?)?;
        Membership::end(store_dir)?;
        Ok(Left { project: line.membership.project, has_copy, kept })
    }
}
