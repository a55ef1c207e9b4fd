//! What every command needs: the engine, the caller, and a way to report.

use std::cell::OnceCell;
use std::io::Write;
use std::process::ExitCode;

use elbowroom_engine::notice::{Notice, TakeNotices};
use elbowroom_engine::{Caller, Clock, Code, Engine, Error, Request, Result};
use serde::Serialize;

use super::Globals;
use crate::environment;
use crate::render::{CAP, Page, words};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    Done = 0,
    Contended = 1,
    BadInput = 2,
    StoreTrouble = 4,
}

impl Exit {
    pub(super) fn contended_if(contended: bool) -> Self {
        if contended { Self::Contended } else { Self::Done }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

pub(super) struct Context {
    pub(super) full: bool,
    pub(super) clock: Clock,
    pub(super) json: bool,
    caller: Caller,
    engine: OnceCell<Engine>,
}

#[derive(Serialize)]
struct WithNews<'a, T> {
    #[serde(flatten)]
    reply: &'a T,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    news: &'a [Notice],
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
        Ok(self.engine.get_or_init(|| Engine::new(workspace, self.clock.clone())))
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
        self.print(reply, &[], render)
    }

    /// Like [`Context::report`], adding what waits for the caller. A session without hooks hears it no other way.
    pub(super) fn report_with_news<T: Serialize>(&self, reply: &T, render: impl FnOnce(&mut Page, &T)) -> Result<Exit> {
        // News that cannot be taken now stays pending, and must not hide a reply whose write has been made.
        self.print(reply, &self.run(TakeNotices).unwrap_or_default(), render)
    }

    fn print<T: Serialize>(&self, reply: &T, news: &[Notice], render: impl FnOnce(&mut Page, &T)) -> Result<Exit> {
        if self.json {
            return print(&json_line(&WithNews { reply, news })?);
        }
        let mut page = Page::new((self.clock)(), self.full);
        news.iter().for_each(|notice| page.notice(notice));
        render(&mut page, reply);
        print(page.finish())
    }
}

fn json_line(value: &impl Serialize) -> Result<String> {
    let json = serde_json::to_string(value).map_err(|error| Error::new(Code::Io, format!("No JSON form: {error}.")))?;
    Ok(json + "\n")
}

pub(super) fn print(text: impl AsRef<[u8]>) -> Result<Exit> {
    match std::io::stdout().write_all(text.as_ref()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Error::new(Code::Io, format!("The reply could not be written: {error}.")))
        }
        _ => Ok(Exit::Done),
    }
}

/// The one place where an error becomes an exit code.
pub(super) fn report_error(error: &Error, json: bool) -> Exit {
    // If the error cannot be written either, the exit code is all that is left.
    if json {
        let _ = json_line(&serde_json::json!({ "error": error })).and_then(|line| print(&line));
    } else {
        let hint = error.hint.as_deref().map(|hint| format!("Hint: {}\n", words::plain(hint))).unwrap_or_default();
        let _ = write!(std::io::stderr(), "Error: {}\n{hint}", words::plain(&error.message));
    }
    match error.code {
        Code::BadInput | Code::NoIdentity | Code::NoRepository => Exit::BadInput,
        Code::StoreDamaged | Code::StoreReadOnly | Code::StoreBusy | Code::StoreTooNew | Code::Io => Exit::StoreTrouble,
    }
}
