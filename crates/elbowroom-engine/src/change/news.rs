//! What follows from recorded writes: leases, activity, and who must hear of them.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use super::author::{Author, Manner};
use super::row::Row;
use super::{Certainty, generated, reads};
use crate::engine::Tx;
use crate::notice::{self, Notice};
use crate::session::{Session, Who};
use crate::store::Json;
use crate::workspace::Scope;
use crate::{Result, Worktree, activity, claim, overlap, verdict};

/// A command that writes more files than this is a build, and leasing its output would help nobody.
const MOST_LEASES: usize = 200;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "change", rename_all = "snake_case")]
pub enum ChangeNotice {
    /// The session's own work was removed. `who` removed it.
    Lost {
        files: Vec<FileNews>,
    },
    /// The session removed the work of a person or of an earlier session, `who`.
    Discarded {
        files: Vec<FileNews>,
    },
    /// `who` changed files that the session had lately read or changed.
    Changed {
        files: Vec<FileNews>,
    },
    /// HEAD went to another branch, or back along this one. A branch of `None` is a detached HEAD.
    HeadMoved {
        from: Option<String>,
        to: Option<String>,
        by: Option<Who>,
    },
    WorktreeRemoved {
        worktree: String,
    },
    Unsaved(Unsaved),
    /// What a call would do to peers.
    Hazard(Box<verdict::Hazard>),
}

impl ChangeNotice {
    pub(crate) fn is_urgent(&self) -> bool {
        !matches!(self, Self::Changed { .. } | Self::Unsaved(_))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FileNews {
    /// The change's id; zero where the news is not of one change.
    pub id: i64,
    pub path: String,
    pub lines: u32,
    /// A session's shown name; `None` for a person or a program without hooks.
    pub who: Option<String>,
    /// Whether `who` is only a guess.
    pub likely: bool,
    pub worktree: String,
}

/// Files whose content could not be saved, and so cannot be brought back.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Unsaved {
    /// Over the size limit, or unreadable.
    pub too_large: Vec<String>,
    /// How many more there was no time or room for, or whose names are not UTF-8.
    pub left_over: usize,
}

impl Unsaved {
    pub fn is_empty(&self) -> bool {
        self.too_large.is_empty() && self.left_over == 0
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Topic {
    Lost,
    Discarded,
    Changed,
}

/// Gathers the results of one transaction's writes, so that each session gets one notice for them all.
#[derive(Default)]
pub(crate) struct Aftermath {
    written: Vec<(Author, String)>,
    lost: Vec<(Row, Author)>,
    returned: Vec<Row>,
}

impl Aftermath {
    pub(super) fn wrote(&mut self, author: &Author, path: &str) {
        self.written.push((author.clone(), path.to_owned()));
    }

    pub(super) fn lost(&mut self, row: &Row, author: &Author) {
        self.lost.push((row.clone(), author.clone()));
    }

    pub(super) fn returned(&mut self, row: &Row) {
        self.returned.push(row.clone());
    }

    pub(crate) fn has_written(&self, path: &str) -> bool {
        self.written.iter().any(|written| written.1 == path)
    }

    pub(crate) fn conclude(self, tx: &Tx, worktree: &Worktree) -> Result<()> {
        for (_, path) in self.written.iter().filter(|(author, _)| author.session.is_none()) {
            reads::note_unknown_write(tx, worktree, path)?;
        }
        let mut news = BTreeMap::<(String, Topic), Vec<FileNews>>::new();
        let name = |id: Option<&str>| Who::name_of(tx, id);
        for (row, author) in &self.lost {
            // What a session only seems to have done to itself is listed, in case a person did it, and is not news.
            if author.is_one_with(tx, row)? {
                continue;
            }
            let (lines, owner) = (row.added + row.deleted, name(row.session.as_deref())?);
            let summary = format!("{lines} of {}'s lines", owner.as_deref().unwrap_or("a person"));
            activity::record(tx, author.id(), "lost", Some(&row.path), &summary)?;
            let file = |who, likely| FileNews {
                id: row.id,
                path: row.path.clone(),
                lines,
                who,
                likely,
                worktree: row.worktree.clone(),
            };
            if let Some(victim) = &row.session {
                let news = news.entry((victim.clone(), Topic::Lost)).or_default();
                news.push(file(name(author.id())?, author.certainty == Certainty::Likely));
            }
            if let Some(remover) = &author.session {
                let is_peers = row.session.as_ref().map(|victim| remover.has_beside_it(tx, victim)).transpose()?;
                if is_peers == Some(true) {
                    verdict::forget_stops(tx, &remover.id)?;
                }
                // Whoever rewrites a file that it has read knows what it dropped.
                let is_aware = author.manner == Manner::Undo
                    || (author.manner == Manner::Overwrite && reads::has_read(tx, remover, worktree, row)?);
                let is_two_guesses = row.certainty == Certainty::Likely && author.certainty == Certainty::Likely;
                if is_peers != Some(true) && !is_aware && !is_two_guesses {
                    news.entry((remover.id.clone(), Topic::Discarded)).or_default().push(file(owner, false));
                }
            }
        }
        for (index, (author, path)) in self.written.iter().enumerate() {
            let Some(writer) = &author.session else { continue };
            let likely = author.certainty == Certainty::Likely;
            for reader in reads::note_write(tx, author, worktree, path)? {
                if !self.lost.iter().any(|(row, _)| row.path == *path && row.session.as_ref() == Some(&reader)) {
                    let file = FileNews {
                        id: 0,
                        path: path.clone(),
                        lines: 0,
                        who: Some(writer.name.clone()),
                        likely,
                        worktree: worktree.key.clone(),
                    };
                    news.entry((reader, Topic::Changed)).or_default().push(file);
                }
            }
            if index < MOST_LEASES {
                mark_edited(tx, writer, &worktree.file(path))?;
            }
        }

        let returned: HashSet<i64> = self.returned.iter().map(|row| row.id).collect();
        for row in &self.returned {
            for (session, topic) in [(&row.session, Topic::Lost), (&row.actor, Topic::Discarded)] {
                news.extend(
                    session
                        .clone()
                        .map(|session| (session, topic))
                        .filter(|key| !news.contains_key(key))
                        .map(|key| (key, Vec::new())),
                );
            }
        }
        let paths: Vec<&str> = news.values().flatten().map(|file| &*file.path).collect();
        let generated = generated::among(tx, worktree, &paths)?;
        for ((session, topic), fresh) in news {
            let mut files = topic.waiting(tx, &session)?;
            files.extend(fresh);
            files.retain(|file| !returned.contains(&file.id) && !generated.contains(&file.path));
            topic.queue(tx, &session, files)?;
        }
        Ok(())
    }
}

/// Lets others see that a session has just changed a file.
pub(crate) fn mark_edited(tx: &Tx, writer: &Session, file: &Scope) -> Result<()> {
    claim::lease_for_edit(tx, writer, &writer.viewer(tx)?, file)?;
    overlap::record_edit(tx, &writer.id, file)?;
    activity::record(tx, Some(&writer.id), "edit", Some(&file.subject), "")
}

impl Topic {
    fn name(self) -> String {
        format!("change:{self:?}")
    }

    fn waiting(self, tx: &Tx, session: &str) -> Result<Vec<FileNews>> {
        use ChangeNotice::{Changed, Discarded, Lost};
        let sql = "SELECT body FROM notices WHERE session = ?1 AND topic = ?2";
        Ok(match tx.db.one(sql, [session, &self.name()], |row| row.get::<Json<Notice>>(0))? {
            Some(Json(Notice::Change(Lost { files } | Discarded { files } | Changed { files }))) => files,
            _ => Vec::new(),
        })
    }

    fn queue(self, tx: &Tx, session: &str, files: Vec<FileNews>) -> Result<()> {
        let notice = match self {
            _ if files.is_empty() => return notice::withdraw(tx, session, &self.name()),
            Self::Lost => ChangeNotice::Lost { files },
            Self::Discarded => ChangeNotice::Discarded { files },
            Self::Changed => ChangeNotice::Changed { files },
        };
        notice::queue_about(tx, session, Some(&self.name()), &Notice::Change(notice))
    }
}

/// Queues again what did not fit in a reply.
pub(crate) fn postpone(tx: &Tx, session: &str, notice: &ChangeNotice) -> Result<()> {
    let (topic, files) = match notice {
        ChangeNotice::Lost { files } => (Topic::Lost, files),
        ChangeNotice::Discarded { files } => (Topic::Discarded, files),
        ChangeNotice::Changed { files } => (Topic::Changed, files),
        // It speaks of "this call", and would be taken for a later one.
        ChangeNotice::Hazard(_) => return Ok(()),
        _ => return notice::queue(tx, session, &Notice::Change(notice.clone())),
    };
    topic.queue(tx, session, [files.clone(), topic.waiting(tx, session)?].concat())
}

/// Hands news of lost work that has not been delivered to a session's heir.
pub(super) fn pass_on(tx: &Tx, from: &str, to: &str) -> Result<()> {
    let files = [Topic::Lost.waiting(tx, to)?, Topic::Lost.waiting(tx, from)?].concat();
    Topic::Lost.queue(tx, from, Vec::new())?;
    Topic::Lost.queue(tx, to, files)
}
