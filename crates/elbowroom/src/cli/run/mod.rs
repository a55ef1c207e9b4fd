//! `elbow run`

mod child;
mod family;

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use child::{Ending, Signals};
use elbowroom_engine::claim::{Renew, Take, Taken};
use elbowroom_engine::item::{Conclude, Outlook};
use elbowroom_engine::news::RunMessages;
use elbowroom_engine::session::{Done, Role};
use elbowroom_engine::time::Ttl;
use elbowroom_engine::{Caller, Result};

use super::patience::Patience;
use super::{Context, Exit, subjects};
use crate::environment;
use crate::render::{Page, words};

/// Others see this process die, unless a sandbox hides it. The lease covers that case.
const LEASE: &str = "15m";
const RENEW_EVERY: Duration = Duration::from_secs(60);
/// When this many different items fail in a row, the fault is the command's, and a loop would park the whole plan.
const MAX_FAILING: usize = 3;

/// Hold a claim for exactly as long as a command runs, and exit with its status
///
/// With an item or --next, the command gets ELBOW_ITEM and ELBOW_ITEM_TITLE; success ticks the item, and failure
/// records a failed attempt. With --from, it gets ELBOW_NUMBER.
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    wanted: subjects::Wanted,
    /// Go on to the next item, after a failure too, until three items in a row have failed. Exits 0 once the board is drained, and otherwise 1
    #[arg(long = "loop", requires = "next")]
    repeat: bool,
    /// The command and its arguments
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let (wait, signals) = (self.wanted.wait, Signals::catch()?);
        let request = Take { ttl: Some(LEASE.parse::<Ttl>()?), pid: Some(std::process::id()), ..self.wanted.into() };
        let program = Path::new(&self.command[0]).file_name().unwrap_or_default().to_string_lossy();
        let mut failing = HashSet::new();
        loop {
            let host = environment::host(Role::Run, &program, (context.clock)());
            let mut command = Command::new(&self.command[0]);
            command.args(&self.command[1..]).env("ELBOW_SESSION", host.session());
            let job = Job { context, caller: Caller { host: Some(host), ..context.caller.clone() } };

            let take = |request| context.engine()?.run(&job.caller, request);
            let taken = Patience::new(context, wait).take(&request, take, |pause| signals.sleep(pause))?;
            let ending = match signals.interruption() {
                Some(ending) if taken.claims.is_empty() => ending,
                None if taken.claims.is_empty() => {
                    context.report(&taken, |page, taken| page.taken(taken, false))?;
                    let is_drained = taken.idle.is_some_and(|idle| idle.outlook == Outlook::Drained);
                    return Ok(Exit::contended_if(!(self.repeat && is_drained)));
                }
                _ => job.perform(command, &taken, &signals)?,
            };
            if !self.repeat || !matches!(ending, Ending::Finished(_) | Ending::GaveUp) {
                return Ok(Exit::Status(ending.code()));
            }
            match ending.code() {
                0 => failing.clear(),
                _ => failing.extend(taken.items.iter().map(|assignment| assignment.details.entry.item.key.clone())),
            }
            if failing.len() >= MAX_FAILING {
                let cause = format!("Stopped: the command has failed on {MAX_FAILING} items in a row.");
                context.remark(|page| page.line(format!("{cause} Check it, and reopen any item that was parked.")));
                return Ok(Exit::Contended);
            }
        }
    }
}

/// One command's life, as a session of its own.
struct Job<'a> {
    context: &'a Context,
    caller: Caller,
}

impl Job<'_> {
    fn perform(&self, mut command: Command, taken: &Taken, signals: &Signals) -> Result<Ending> {
        let engine = self.context.engine()?;
        let entries = || taken.items.iter().map(|assignment| &assignment.details.entry);
        if let Some(item) = entries().next().map(|entry| &entry.item) {
            command.env("ELBOW_ITEM", &item.key).env("ELBOW_ITEM_TITLE", words::plain(&item.title));
        }
        command.envs(taken.number.map(|number| ("ELBOW_NUMBER", number.to_string())));
        let shown = engine.run(&self.caller, RunMessages { take: false })?;
        self.context.remark(|page| {
            page.running(taken);
            shown.iter().for_each(|message| page.notice(message));
        });

        let program = words::name(&command.get_program().to_string_lossy());
        let explain = |rest: &[rustix::process::Pid]| {
            let pids = Vec::from_iter(rest.iter().map(ToString::to_string)).join(" ");
            let line = format!("Waiting for what the command left running. To end that: kill {pids}");
            self.context.remark(|page| page.line(line));
        };
        // A renewal that fails is tried again long before the lease runs out.
        let mut ending = signals.supervise(command, RENEW_EVERY, || drop(engine.run(&self.caller, Renew)), explain);
        let failure = match &ending {
            Ending::Finished(status) if status.success() => Some(None),
            Ending::Finished(status) => Some(Some(format!("The command ended with {status}."))),
            // Neither is the item's fault.
            Ending::Interrupted(_) | Ending::GaveUp => None,
            Ending::NotStarted(error) => {
                self.context
                    .remark(|page| page.line(format!("Error: The command {program} could not be started: {error}.")));
                None
            }
        };
        let mut has_next_holder = false;
        for (claimed, failure) in entries().filter_map(|entry| Some((entry, failure.clone()?))) {
            let conclude = || engine.run(&self.caller, Conclude { claimed: claimed.clone(), failure: failure.clone() });
            let updated =
                Patience::new(self.context, Some(LEASE.parse()?)).outlast(conclude, |pause| signals.sleep(pause));
            let updated = updated.map_err(|error| match failure {
                None => {
                    error.hint(format!("The command succeeded. Tick it with `elbow item tick {}`.", claimed.item.key))
                }
                Some(_) => error.hint("The command failed, and that has not been recorded."),
            })?;
            let item = &updated.entry.item;
            has_next_holder |= !item.is_closed();
            if ending.code() == 0 && item.attempts > claimed.item.attempts && !item.is_closed() {
                ending = Ending::GaveUp;
            }
            self.context.remark(|page| Page::ran(page, &updated));
        }
        if failure.is_some() && !has_next_holder {
            let unread = engine.run(&self.caller, RunMessages { take: true }).unwrap_or_default();
            self.context
                .remark(|page| unread.iter().filter(|late| !shown.contains(late)).for_each(|late| page.notice(late)));
        }
        // The claims end with this process in any case, and the command's status matters more.
        let _ = engine.run(&self.caller, Done);
        Ok(ending)
    }
}
