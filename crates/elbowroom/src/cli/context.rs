//! What every command needs: the engine, the caller, and a way to report.

use std::cell::OnceCell;
use std::io::{IsTerminal, Write};

use elbowroom_engine::news::TakeNews;
use elbowroom_engine::notice::{Delivered, Notice, Ticket};
use elbowroom_engine::team::Membership;
use elbowroom_engine::{Caller, Clock, Code, Engine, Error, Request, Result};
use serde::Serialize;

use super::Globals;
use crate::environment;
use crate::render::moves::{self, Surface};
use crate::render::reply::{WithNews, json_line};
use crate::render::{CAP, Page};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    Done,
    Contended,
    BadInput,
    Revision,
    StoreTrouble,
    /// That of a command that was run.
    Status(u8),
}

impl Exit {
    pub(super) fn contended_if(contended: bool) -> Self {
        if contended { Self::Contended } else { Self::Done }
    }
}

impl From<Exit> for u8 {
    fn from(exit: Exit) -> Self {
        match exit {
            Exit::Done => 0,
            Exit::Contended => 1,
            Exit::BadInput => 2,
            Exit::Revision => 3,
            Exit::StoreTrouble => 4,
            Exit::Status(code) => code,
        }
    }
}

pub(super) struct Context {
    pub(super) full: bool,
    pub(super) clock: Clock,
    pub(super) json: bool,
    pub(super) caller: Caller,
    engine: OnceCell<Engine>,
}

impl Context {
    pub(super) fn new(globals: Globals, arguments: Vec<String>) -> Result<Self> {
        let Globals { session, json, full } = globals;
        let caller = environment::caller(session, arguments);
        Ok(Self { full, clock: environment::clock()?, json, caller, engine: OnceCell::new() })
    }

    /// The engine of the repository around the current directory.
    pub(super) fn engine(&self) -> Result<&Engine> {
        if let Some(engine) = self.engine.get() {
            return Ok(engine);
        }
        let workspace = environment::workspace(&environment::current_dir()?)?;
        Ok(self.engine.get_or_init(|| environment::engine(workspace, &self.clock)))
    }

    /// How many entries of a list will be shown. JSON is for scripts, which get them all.
    pub(super) fn limit(&self) -> Option<usize> {
        (!self.full && !self.json).then_some(CAP)
    }

    pub(super) fn run<R: Request>(&self, request: R) -> Result<R::Reply> {
        self.engine()?.run(&self.caller, request)
    }

    /// Prints a reply as JSON, or in the words that `render` gives it.
    pub(super) fn report<T: Serialize>(&self, reply: &T, render: impl FnOnce(&mut Page, &T)) -> Result<Exit> {
        print(self.compose(reply, &[], render)?)
    }

    /// Like [`Context::report`], adding what waits for the caller. A session without hooks hears it no other way.
    pub(super) fn report_with_news<T: Serialize>(&self, reply: &T, render: impl FnOnce(&mut Page, &T)) -> Result<Exit> {
        let may_go_unread = self.json || !std::io::stdout().is_terminal();
        // News that cannot be taken now stays pending, and must not hide a reply whose write has been made.
        let take = TakeNews { eager: false, limit: self.limit(), may_go_unread, ticket: Ticket::default() };
        let news = self.run(take).unwrap_or_default();
        self.deliver(&self.compose(reply, &news, render)?, news)
    }

    pub(super) fn compose<T: Serialize>(
        &self,
        reply: &T,
        news: &[Notice],
        render: impl FnOnce(&mut Page, &T),
    ) -> Result<String> {
        let whole = WithNews { reply, news };
        if self.json { json_line(&whole) } else { Ok(whole.words(Page::new((self.clock)(), self.full), render)) }
    }

    /// Prints a text that tells these notices, and hands them back if it cannot be written.
    pub(super) fn deliver(&self, text: &str, notices: Vec<Notice>) -> Result<Exit> {
        let written = std::io::stdout().write_all(text.as_bytes());
        if !notices.is_empty() {
            // If this fails, they are told again.
            let except = if written.is_ok() { Vec::new() } else { notices };
            let _ = self.run(Delivered { except, ..Delivered::default() });
        }
        exit_after(written)
    }

    /// Whether requests go to a team's server.
    pub(super) fn is_joined(&self) -> bool {
        self.engine().is_ok_and(|engine| Membership::of(&engine.workspace.store_dir).is_some())
    }

    /// Says so if the command has had to do without the team's server.
    pub(super) fn mention_missed(&self) {
        self.engine.get().and_then(Engine::take_missed).inspect(|error| self.remark(|page| page.missed(error)));
    }

    /// Says something on standard error, when standard output belongs to a command that is being run.
    pub(super) fn remark(&self, render: impl FnOnce(&mut Page)) {
        let mut page = Page::new((self.clock)(), self.full);
        render(&mut page);
        let _ = std::io::stderr().write_all(page.finish().as_bytes());
    }
}

pub(super) fn print(text: impl AsRef<[u8]>) -> Result<Exit> {
    exit_after(std::io::stdout().write_all(text.as_ref()))
}

fn exit_after(written: std::io::Result<()>) -> Result<Exit> {
    match written {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Error::new(Code::Io, format!("The reply could not be written: {error}.")))
        }
        _ => Ok(Exit::Done),
    }
}

/// The one place where an error becomes an exit code.
pub(super) fn report_error(error: Error, json: bool) -> Exit {
    let error = Surface::Shell.advise(error);
    // If the error cannot be written either, the exit code is all that is left.
    if json {
        let _ = json_line(&serde_json::json!({ "error": error })).and_then(|line| print(&line));
    } else {
        let _ = std::io::stderr().write_all(moves::error(&error).as_bytes());
    }
    match error.code {
        Code::BadInput | Code::UnknownItem | Code::NoIdentity | Code::NoRepository => Exit::BadInput,
        Code::Revision => Exit::Revision,
        Code::StoreDamaged | Code::StoreReadOnly | Code::StoreBusy | Code::StoreTooNew | Code::Io => Exit::StoreTrouble,
        Code::StoreFull | Code::Unavailable | Code::Denied | Code::Version => Exit::StoreTrouble,
    }
}
