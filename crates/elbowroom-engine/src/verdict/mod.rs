//! Hooks: what a client reports, in neutral form, and what it should do in return.

mod claims;
mod echo;
mod facts;
mod harm;
mod memory;
mod plan;
mod tally;
mod tool;
mod turn;
mod world;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub(crate) use echo::Arrivals;
use elbowroom_shell::{Impact, Replacement};
pub(crate) use harm::peer_changes;
pub use harm::{Effect, Hazard, Stake};
use memory::Matter;
pub(crate) use memory::forget_stops;
pub use plan::Places;
use plan::Plan;
use serde::{Deserialize, Serialize};
use tool::Around;

use crate::change::author::Call;
use crate::change::{ChangeNotice, Unsaved, scan};
use crate::config::Mode;
use crate::engine::Tx;
use crate::notice::Notice;
use crate::session::{Beat, Conversation, HookBeat, Session, State, shell_record};
use crate::{Caller, Code, Engine, Error, Request, Result, Workspace, news, text};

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
    /// The process that started this hook, which may be a mere shell.
    pub parent_pid: Option<u32>,
    /// Overrides the configured mode.
    pub mode: Option<Mode>,
    /// The same for every hook that fires for one tool call.
    pub call: Option<String>,
    /// Names the installation whose hook reports this, since several may report one event.
    pub route: String,
    /// Whether the client can be made to carry on with a turn that is stopping.
    pub may_continue: bool,
    pub event: Event,
    /// After an edit, what it says that it did.
    #[serde(skip)]
    pub replacements: Vec<Replacement>,
    /// After a call, whether the user cut it short.
    pub was_interrupted: bool,
    #[serde(skip)]
    pub places: Places,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Event {
    /// `cleared` says that it takes the place of another in the same window.
    SessionStart {
        cleared: bool,
    },
    SubagentStart,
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
    /// A tool that names the files that it reads or writes, by absolute path.
    Files(Vec<Impact>),
    Shell {
        command: String,
        cwd: PathBuf,
    },
    /// A tool of our own MCP server, which will ask who called it.
    Own,
    /// The same, where the server will be given no id for the call and must know it by this: its name and arguments.
    Asks(String),
    Other,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Verdict {
    pub denial: Option<Denial>,
    /// The reasons for a denial come first.
    pub notices: Vec<Notice>,
    /// A scan that failed. The call was judged without it.
    pub trouble: Option<Error>,
}

/// What speaks against a call, and what is only worth telling.
struct Judgement<T> {
    denial: Option<Denial>,
    reasons: Vec<T>,
    remarks: Vec<T>,
    /// Whether something passed only because it had been stopped before.
    is_repeat: bool,
}

/// An event is handled in one transaction, unless git must look at a worktree, which is done with no lock held.
enum Step {
    Done(Verdict),
    Scan(Scans),
}

#[derive(Default)]
struct Scans {
    worktrees: BTreeSet<String>,
    finishing: Option<Call>,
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
        Self {
            conversation,
            started_under: None,
            pid: None,
            parent_pid: None,
            shared_process: false,
            mode: None,
            call: None,
            route: String::new(),
            may_continue: false,
            event,
            replacements: Vec::new(),
            was_interrupted: false,
            places: Places::default(),
        }
    }

    /// The caller whose session this event belongs to.
    pub fn caller(&self) -> Caller {
        Caller::of_hook(self.conversation.clone())
    }

    /// The repositories that this event concerns: those of the edited files, or else `home`.
    pub fn workspaces(&self, home: Option<Workspace>, store_override: Option<&Path>) -> Vec<Workspace> {
        let mut found: Vec<Workspace> = Vec::new();
        for real in self.places.of(self.event.files()).iter().flatten() {
            let around = match &home {
                Some(home) => home.around(real),
                None => Workspace::discover(real, store_override).ok(),
            };
            // Merely reading another repository's file must not leave a store there.
            let is_read = self.event.files().iter().all(|impact| impact.act == elbowroom_shell::Act::Read);
            let around = around.filter(|other| !is_read || other.store_dir.exists());
            let Some(around) = around.filter(|new| found.iter().all(|old| old.store_dir != new.store_dir)) else {
                continue;
            };
            found.push(home.clone().filter(|home| home.store_dir == around.store_dir).unwrap_or(around));
        }
        if found.is_empty() { home.into_iter().collect() } else { found }
    }

    /// Pairs the two hooks of a call. Where the client gives it no id, what it asks for has to do.
    fn call_key(&self) -> String {
        match (&self.call, &self.event) {
            (None, Event::BeforeTool(tool) | Event::AfterTool { tool, .. }) => {
                format!("{:016x}", text::digest(&format!("{tool:?}")))
            }
            (call, _) => call.clone().unwrap_or_default(),
        }
    }

    fn beat(&self) -> HookBeat {
        let command = match &self.event {
            Event::BeforeTool(Tool::Shell { command, .. }) => Some(command),
            _ => None,
        };
        let is_of_a_turn = !matches!(self.event, Event::SessionStart { .. } | Event::SubagentStart | Event::End);
        HookBeat {
            pid: self.pid,
            parent_pid: self.parent_pid.filter(|_| is_of_a_turn),
            shared_process: self.shared_process,
            in_turn: match self.event {
                Event::Prompt | Event::SubagentStart | Event::BeforeTool(_) => Some(true),
                Event::TurnStop | Event::End => Some(false),
                Event::SessionStart { .. } | Event::AfterTool { .. } => None,
            },
            starts_turn: self.event == Event::Prompt,
            opens_shell: command.is_some(),
            shell_words: command.and_then(|command| shell_record::of(command)),
        }
    }
}

impl Event {
    fn files(&self) -> &[Impact] {
        match self {
            Self::BeforeTool(Tool::Files(impacts)) | Self::AfterTool { tool: Tool::Files(impacts), .. } => impacts,
            _ => &[],
        }
    }
}

impl Request for Hook {
    type Reply = Verdict;

    fn apply(self, engine: &Engine, _: &Caller) -> Result<Verdict> {
        if self.mode == Some(Mode::Off) {
            return Ok(Verdict::default());
        }
        let id = self.conversation.identity()?.id;
        let plan = Plan::new(engine, &self);
        let scans = match engine.write(|tx| self.step(tx, &plan, None))? {
            Step::Done(verdict) => return Ok(verdict),
            Step::Scan(scans) => scans,
        };
        let (mut unsaved, mut trouble) = (Unsaved::default(), None);
        for worktree in scans.worktrees.iter().filter_map(|key| engine.workspace.worktree_by_key(key)) {
            match scan::scan(engine, &worktree, &plan.statuses, scans.finishing.as_ref().map(|call| (&*id, call))) {
                Ok(more) => {
                    unsaved.too_large.extend(more.too_large);
                    unsaved.left_over += more.left_over;
                }
                // Leases and claims need no git, and still hold.
                Err(error) if error.code == Code::Io => trouble = Some(error),
                Err(error) => return Err(error),
            }
        }
        match engine.write(|tx| self.step(tx, &plan, Some(&unsaved)))? {
            Step::Done(verdict) => Ok(Verdict { trouble, ..verdict }),
            Step::Scan(_) => Ok(Verdict { trouble, ..Verdict::default() }),
        }
    }
}

impl Hook {
    fn step(&self, tx: &Tx, plan: &Plan, scanned: Option<&Unsaved>) -> Result<Step> {
        let mode = self.mode.unwrap_or(tx.config.mode);
        // Ending is not a call: it neither starts a session nor wakes one.
        let me = match scanned.is_some() || self.event == Event::End {
            _ if mode == Mode::Off => None,
            false if echo::is_echo(tx, self)? => return Ok(Step::Done(Verdict::default())),
            true => Session::load(tx, &self.conversation.identity()?.id)?.filter(|session| session.ended_at.is_none()),
            false => Some(self.enter(tx)?),
        };
        let Some(me) = me else {
            tx.abandon();
            return Ok(Step::Done(Verdict::default()));
        };
        let around = Around { tx, me: &me, mode, call: self.call.as_deref(), key: &self.call_key(), plan, scanned };
        let step = match &self.event {
            Event::BeforeTool(_) => around.before()?,
            Event::AfterTool { .. } if self.was_interrupted && plan.is_command => {
                turn::give_up_calls(tx, &me, scanned.is_some())?.map_or(Step::Done(Verdict::default()), Step::Scan)
            }
            Event::AfterTool { succeeded, .. } => around.after(*succeeded)?,
            _ => turn::step(tx, &me, self, scanned.is_some())?,
        };
        let Step::Done(mut verdict) = step else { return Ok(step) };
        verdict.notices.extend(news::for_hook(tx, &me, self)?);
        verdict.notices.extend(facts::untold(tx, &me, &self.event, plan)?);
        // The rest is not worth keeping a turn going for.
        if !matches!(self.event, Event::TurnStop | Event::End) {
            verdict.notices.extend(self.name_yourself(tx, &me)?);
            if let Some(unsaved) = scanned {
                // Once for the whole repository, or a lone agent would hear of one big file in every session.
                let notice = unsaved_once(tx, "", unsaved.clone())?;
                let is_said =
                    verdict.notices.iter().any(|notice| matches!(notice, Notice::Change(ChangeNotice::Unsaved(_))));
                verdict.notices.extend(notice.filter(|_| !is_said));
            }
        }
        Ok(Step::Done(verdict))
    }

    fn enter(&self, tx: &Tx) -> Result<Rc<Session>> {
        let mut identity = self.conversation.identity()?;
        if let Some(name) = self.started_under.as_deref().filter(|_| identity.parent.is_none()) {
            let name = text::name("session name", name)?;
            let parent = Session::find(tx, name)?.map_or_else(|| name.to_owned(), |parent| parent.id.clone());
            identity.parent = Some(parent).filter(|parent| *parent != identity.id);
        }
        Session::enter(tx, &identity, Beat::Hook(self.beat()))
    }

    fn name_yourself(&self, tx: &Tx, me: &Session) -> Result<Option<Notice>> {
        if me.shell_words.is_none() || self.conversation.marks_subagents {
            return Ok(None);
        }
        let others = Session::select(tx, "shell_words IS NOT NULL AND id <> ?1", [&me.id])?;
        let is_rival = |other: &Rc<Session>| {
            other.state == State::Active && other.id.split('/').next() == Some(&self.conversation.id)
        };
        Ok(others.iter().any(is_rival).then(|| Notice::NameYourself { name: me.name.clone() }))
    }
}

fn unsaved_once(tx: &Tx, session: &str, unsaved: Unsaved) -> Result<Option<Notice>> {
    let matter = Matter::new("unsaved", &format!("{:?} {}", unsaved.too_large, unsaved.left_over > 0));
    Ok((!unsaved.is_empty() && matter.tell_once(tx, session)?)
        .then_some(Notice::Change(ChangeNotice::Unsaved(unsaved))))
}

impl<T> Default for Judgement<T> {
    fn default() -> Self {
        Self { denial: None, reasons: Vec::new(), remarks: Vec::new(), is_repeat: false }
    }
}

impl<T> Judgement<T> {
    fn add(&mut self, denial: Option<Denial>, finding: T) {
        self.denial = self.denial.max(denial);
        if denial.is_some() { self.reasons.push(finding) } else { self.remarks.push(finding) }
    }
}
