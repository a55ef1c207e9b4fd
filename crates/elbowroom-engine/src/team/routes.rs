//! Where each request is answered once a clone has joined a team. Any that is not named here stays in the clone.

use std::any::Any;

use serde_json::value::RawValue;

use super::clone::{self, Exchange, Line};
use super::protocol::Hello;
use super::server::{Depart, FindItems, GetColumns, GetOverview, GetPulse, Move, Pull, Sweep, to_json};
use crate::activity::{ListActivity, Log};
use crate::change::Adopt;
use crate::check::Check;
use crate::claim::{ListOwners, Release, Renew, Revoke, Take};
use crate::export::{Export, Import};
use crate::fact::{AddFact, FactStep, ListFacts, UpdateFact};
use crate::gc::Collect;
use crate::item::{AddItem, Conclude, ImportItems, ListItems, ShowItem, Step, UpdateItem};
use crate::message::{ListMessages, SendMessage};
use crate::news::{ReadNews, RunMessages, TakeNews};
use crate::pad::{CreatePad, ListPads, MovePad, PadHistory, ReadPad, UsePad, WritePad};
use crate::preflight::Preflight;
use crate::session::{Done, SetIntent};
use crate::stats::GetStats;
use crate::status::GetStatus;
use crate::verdict::Hook;
use crate::view::GetPicture;
use crate::wake::Summon;
use crate::{Caller, Engine, Request, Result};

/// A request that the server answers.
pub(super) trait Shared: Request + Clone {
    /// Its place in the protocol.
    const NAME: &'static str;
    const EFFECT: Effect;
    /// Whether it, or its reply, can be a whole board.
    const IS_BULK: bool;

    /// The paths in it, which only the caller's checkout can resolve.
    fn typed_paths(&self) -> Vec<&String>;
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effect {
    Reads,
    /// In the name of the caller's session.
    Writes,
    /// The same, for what makes something new each time that it is applied.
    Adds,
    /// For the clone as a whole.
    Tends,
}

/// A request that has been read, and is ready to be applied.
pub(super) type Application = Box<dyn FnOnce(&Engine, &Caller) -> Result<Box<RawValue>>>;

fn read<R: Request>(request: &RawValue) -> serde_json::Result<Application> {
    let request: R = serde_json::from_str(request.get())?;
    Ok(Box::new(|engine, caller| to_json(&request.apply(engine, caller)?)))
}

macro_rules! shared {
    ($($name:literal: $request:ty, $writes:ident $(, $bulk:ident)? $(=> |$it:ident| $paths:expr)?;)*) => {
        $(impl Shared for $request {
            const NAME: &'static str = $name;
            const EFFECT: Effect = Effect::$writes;
            const IS_BULK: bool = false $(|| $bulk)?;

            fn typed_paths(&self) -> Vec<&String> {
                std::iter::empty()$(.chain({ let $it = self; $paths }))?.collect()
            }
        })*

        pub(super) fn handler(name: &str) -> Option<fn(&RawValue) -> serde_json::Result<Application>> {
            match name {
                $($name => Some(read::<$request>),)*
                _ => None,
            }
        }

        /// Whether the request of this name may be as large as a whole board; `None` if there is no such request.
        pub fn is_bulk(name: &str) -> Option<bool> {
            match name {
                $($name => Some(<$request>::IS_BULK),)*
                _ => None,
            }
        }
    };
}

const BULK: bool = true;

shared! {
    "hello": Hello, Reads;
    "pulse": GetPulse, Reads;
    // It writes only when there is news, which the feed keeps, so it needs no id.
    "pull": Pull, Reads;
    "move": Move, Tends, BULK;
    "depart": Depart, Tends;
    "claim": Take, Writes;
    "release": Release, Writes;
    "renew": Renew, Writes;
    "revoke": Revoke, Writes;
    "sweep": Sweep, Tends;
    "overview": GetOverview, Reads;
    "columns": GetColumns, Reads;
    "activity": ListActivity, Reads => |it| &it.path;
    "stats": GetStats, Reads;
    "export": Export, Reads, BULK;
    "import": Import, Writes, BULK;
    "item-add": AddItem, Adds => |it| it.fields.paths.iter().flatten();
    "item-update": UpdateItem, Writes => |it| match &it.step {
        Step::Edit(fields) => fields.paths.as_deref().unwrap_or_default(),
        _ => &[],
    };
    "item-conclude": Conclude, Writes;
    "item-import": ImportItems, Writes, BULK;
    "item-list": ListItems, Reads;
    "item-show": ShowItem, Reads;
    "item-find": FindItems, Reads;
    "message-send": SendMessage, Adds => |it| [&it.to];
    "message-list": ListMessages, Reads;
    "message-peek": RunMessages, Reads;
    "fact-add": AddFact, Writes => |it| &it.fields.path;
    "fact-update": UpdateFact, Writes => |it| match &it.step {
        FactStep::Update(fields) => &fields.path,
        _ => &None,
    };
    "fact-list": ListFacts, Reads => |it| &it.path;
    "pad-create": CreatePad, Adds;
    "pad-write": WritePad, Adds;
    "pad-move": MovePad, Writes;
    "pad-use": UsePad, Writes;
    "pad-list": ListPads, Reads;
    "pad-read": ReadPad, Reads;
    "pad-history": PadHistory, Reads;
}

pub(crate) type Route<R> = fn(&Line, &Caller, R) -> Result<<R as Request>::Reply>;

macro_rules! routes {
    ($($($request:ty),+ => $route:expr;)*) => { &[$($(&($route as Route<$request>),)+)*] };
}

const ROUTES: &[&dyn Any] = routes! {
    Hook => clone::hooks::hook;
    GetPulse => clone::views::pulse;
    Import => clone::views::import;
    Hello, AddItem, UpdateItem, Conclude, ImportItems, ListItems, ShowItem => clone::forward;
    SendMessage, ListMessages, AddFact, UpdateFact, ListFacts => clone::forward;
    CreatePad, WritePad, MovePad, UsePad, ListPads, ReadPad, PadHistory => clone::forward;
    Check, Preflight, ListOwners => clone::after_refreshing;
    SetIntent, Log, Adopt => clone::before_publishing;
    Exchange => clone::hooks::exchange;
    TakeNews => clone::news::take;
    ReadNews => clone::news::read;
    RunMessages => clone::news::for_run;
    Summon => clone::news::summon;
    Take => clone::claims::take;
    Release => clone::claims::release;
    Renew => clone::claims::renew;
    Revoke => clone::claims::revoke;
    Done => clone::claims::done;
    Collect => clone::claims::collect;
    GetStatus => clone::views::status;
    GetPicture => clone::views::picture;
    ListActivity => clone::views::activity;
    GetStats => clone::views::stats;
    Export => clone::views::export;
};

pub(crate) fn route<R: Request>() -> Option<Route<R>> {
    ROUTES.iter().find_map(|route| route.downcast_ref().copied())
}
