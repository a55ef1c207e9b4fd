//! Hooks: what a client reports, in neutral form, and what it should do in return.

mod edit;
mod memory;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::config::Mode;
use crate::engine::Tx;
use crate::notice::{self, Notice};
use crate::session::{Beat, Conversation, HookBeat, Session, State, shell_record};
use crate::workspace::{MAX_PATH, Scope, real_path};
use crate::{Caller, Engine, Request, Result, Workspace, claim, status, text};

/// One event from a client's hook.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Hook {
    pub conversation: Conversation,
    /// The session that the client was started under.
    pub started_under: Option<String>,
    /// The client's own process, where that is positively known.
    pub pid: Option<u32>,
    /// Whether that process serves several windows.
    pub shared_process: bool,
    /// Overrides the configured mode.
    pub mode: Option<Mode>,
    /// The same for every hook that fires for one tool call.
    pub call: Option<String>,
    pub event: Event,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Event {
    SessionStart,
    Prompt,
    BeforeTool(Tool),
    AfterTool {
        tool: Tool,
        succeeded: bool,
    },
    TurnStop,
    /// The end of a session or of a subagent.
    End,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Tool {
    /// Absolute paths.
    Edit(Vec<PathBuf>),
    Shell(String),
    Other,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Verdict {
    pub denial: Option<Denial>,
    /// The reasons for a denial come first.
    pub notices: Vec<Notice>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Denial {
    /// The same call will run if it is made again.
    Once,
    /// It stays denied while the peer is active.
    WhileActive,
}

impl Hook {
    pub fn new(conversation: Conversation, event: Event) -> Self {
        Self { conversation, started_under: None, pid: None, shared_process: false, mode: None, call: None, event }
    }

    /// The caller whose session this event belongs to.
    pub fn caller(&self) -> Caller {
        Caller { conversations: vec![self.conversation.clone()], ..Caller::default() }
    }

    /// The repositories that this event concerns: those of the edited files, or else `home`.
    pub fn workspaces(&self, home: Option<Workspace>, store_override: Option<&std::path::Path>) -> Vec<Workspace> {
        let mut found: Vec<Workspace> = Vec::new();
        for path in self.event.edited() {
            let real = real_path(path, true);
            let around = match &home {
                Some(home) => home.around(&real),
                None => Workspace::discover(&real, store_override).ok(),
            };
            let Some(around) = around.filter(|new| found.iter().all(|old| old.store_dir != new.store_dir)) else {
                continue;
            };
            found.push(home.clone().filter(|home| home.store_dir == around.store_dir).unwrap_or(around));
        }
        if found.is_empty() { home.into_iter().collect() } else { found }
    }

    fn beat(&self) -> HookBeat {
        let command = match &self.event {
            Event::BeforeTool(Tool::Shell(command)) => Some(command),
            _ => None,
        };
        HookBeat {
            pid: self.pid,
            shared_process: self.shared_process,
            in_turn: match self.event {
                Event::Prompt | Event::BeforeTool(_) => Some(true),
                Event::TurnStop | Event::End => Some(false),
                Event::SessionStart | Event::AfterTool { .. } => None,
            },
            opens_shell: command.is_some(),
            shell_words: command.and_then(|command| shell_record::of(command)),
        }
    }
}

impl Event {
    /// The paths being edited, less those that no system call would take.
    fn edited(&self) -> impl Iterator<Item = &PathBuf> {
        let paths = match self {
            Self::BeforeTool(Tool::Edit(paths)) | Self::AfterTool { tool: Tool::Edit(paths), .. } => &paths[..],
            _ => &[],
        };
        paths
            .iter()
            .filter(|path| path.as_os_str().len() <= MAX_PATH && !path.as_os_str().as_encoded_bytes().contains(&0))
    }
}

impl Request for Hook {
    type Reply = Verdict;

    fn apply(self, engine: &Engine, _: &Caller) -> Result<Verdict> {
        if self.mode == Some(Mode::Off) {
            return Ok(Verdict::default());
        }
        let mut identity = self.conversation.identity()?;
        let files: Vec<Scope> = self
            .event
            .edited()
            .filter_map(|path| engine.workspace.locate(&real_path(path, true), "").ok())
            .filter(|(_, name)| !name.is_empty())
            .map(|(worktree, name)| worktree.file(&name))
            .collect();

        engine.write(|tx| {
            let mode = self.mode.unwrap_or(tx.config.mode);
            if mode == Mode::Off {
                return Ok(Verdict::default());
            }
            if self.event == Event::End {
                // Ending is not a call: it neither starts a session nor wakes one.
                let known = Session::load(tx, &identity.id)?.filter(|session| session.ended_at.is_none());
                return known.map_or(Ok(()), |session| session.end(tx)).map(|()| Verdict::default());
            }
            if let Some(name) = self.started_under.as_deref().filter(|_| identity.parent.is_none()) {
                let name = text::name("session name", name)?;
                let parent = Session::find(tx, name)?.map_or_else(|| name.to_owned(), |parent| parent.id.clone());
                identity.parent = Some(parent).filter(|parent| *parent != identity.id);
            }
            let me = Session::enter(tx, &identity, Beat::Hook(self.beat()))?;
            let mut verdict = self.judge(tx, &me, mode, &files)?;
            // Nothing that a hook says at a turn's stop reaches the model.
            if self.event != Event::TurnStop {
                verdict.notices.extend(notice::take(tx, &me.id)?);
            }
            Ok(verdict)
        })
    }
}

impl Hook {
    fn judge(&self, tx: &Tx, me: &Session, mode: Mode, files: &[Scope]) -> Result<Verdict> {
        let mut verdict = Verdict::default();
        match &self.event {
            Event::SessionStart => {
                memory::forget_all(tx, me)?;
                verdict.notices.extend(status::briefing(tx, me, &me.viewer(tx)?)?.map(Notice::Briefing));
            }
            Event::BeforeTool(Tool::Edit(_)) => verdict = edit::before(tx, me, mode, self.call.as_deref(), files)?,
            Event::AfterTool { tool: Tool::Edit(_), succeeded: true } => edit::after(tx, me, files)?,
            Event::BeforeTool(Tool::Shell(_)) if me.shell_words.is_some() && !self.conversation.marks_subagents => {
                let family = Session::select(tx, "shell_words IS NOT NULL AND id <> ?1", [&me.id])?;
                let is_rival = |other: &std::rc::Rc<Session>| {
                    other.state == State::Active && other.id.split('/').next() == Some(&self.conversation.id)
                };
                verdict
                    .notices
                    .extend(family.iter().any(is_rival).then(|| Notice::NameYourself { name: me.name.clone() }));
            }
            Event::TurnStop => claim::end_with_turn(tx, me)?,
            _ => {}
        }
        Ok(verdict)
    }
}
