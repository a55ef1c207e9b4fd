//! The door through which every request comes, and the transaction that it runs in.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::change::PruneAside;
use crate::config::Config;
use crate::session::Session;
use crate::store::shared::Access;
use crate::store::{self, Db, Store};
use crate::team::{self, Connect, Line, Membership, Network, Origin, Seat, Topic};
use crate::{Caller, Clock, Error, Result, Time, Workspace, clock, copy};

/// Something that the engine can be asked. Requests and replies are plain data, so they can cross a wire.
pub trait Request: Serialize + DeserializeOwned + 'static {
    type Reply: Serialize + DeserializeOwned;

    /// Surfaces call [`Engine::run`] instead.
    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Self::Reply>;
}

pub struct Engine {
    pub workspace: Workspace,
    /// Set once a request has had to scan a worktree, so that a deadline can allow for it.
    pub scanning: Arc<AtomicBool>,
    clock: Clock,
    store: OnceCell<Store>,
    /// On a server, this stands in for the store.
    pub(crate) seat: Option<Seat>,
    /// How to reach the server, should the clone have joined a team.
    pub(crate) connect: Option<Connect>,
    pub(crate) prune_aside: Option<PruneAside>,
    pub(crate) network: RefCell<Option<(Membership, Arc<dyn Network>)>>,
    /// Why the server was last done without.
    pub(crate) missed: RefCell<Option<Error>>,
    is_rehearsing: Cell<bool>,
}

/// One transaction, with one time and one configuration throughout.
pub(crate) struct Tx<'a> {
    pub(crate) db: Db<'a>,
    pub(crate) now: Time,
    pub(crate) config: Config,
    pub(crate) workspace: &'a Workspace,
    /// Thousands of claims share a few sessions, and judging a session may mean probing its process.
    pub(crate) sessions: RefCell<HashMap<String, Option<Rc<Session>>>>,
    pub(crate) seat: Option<&'a Seat>,
    /// What has changed, of all that a team shares.
    pub(crate) touched: RefCell<BTreeSet<Topic>>,
    abandoned: Cell<bool>,
    durable: Cell<bool>,
}

impl Engine {
    /// Touches nothing yet: the store is opened by the first request, and made by the first write.
    pub fn new(workspace: Workspace, clock: Clock) -> Self {
        let (scanning, store, seat, connect, prune_aside, network, missed, is_rehearsing) = Default::default();
        Self { workspace, scanning, clock, store, seat, connect, prune_aside, network, missed, is_rehearsing }
    }

    #[must_use]
    pub fn connected_by(self, connect: Connect) -> Self {
        Self { connect: Some(connect), ..self }
    }

    #[must_use]
    pub fn pruned_by(self, aside: PruneAside) -> Self {
        Self { prune_aside: Some(aside), ..self }
    }

    /// An engine whose store is a project in a team's database.
    pub fn seated(workspace: Workspace, seat: Seat) -> Self {
        let clock = seat.clock.clone().unwrap_or_else(|| Arc::new(Time::now));
        Self { seat: Some(seat), ..Self::new(workspace, clock) }
    }

    pub fn run<R: Request>(&self, caller: &Caller, request: R) -> Result<R::Reply> {
        let reply = self.answer(caller, request);
        self.upkeep();
        reply
    }

    /// The first half of [`Engine::run`], for a caller that must deliver its reply before a deadline.
    pub fn answer<R: Request>(&self, caller: &Caller, request: R) -> Result<R::Reply> {
        if let Some(seat) = &self.seat {
            return seat.conclude(request.apply(self, caller));
        }
        let routed = team::route::<R>().and_then(|route| Some((route, Line::of(self)?)));
        self.explained(match routed {
            Some((route, line)) => route(&line, caller, request),
            None => request.apply(self, caller),
        })
    }

    pub(crate) fn explained<T>(&self, outcome: Result<T>) -> Result<T> {
        outcome.map_err(|error| store::explain(error, &self.workspace.store_dir))
    }

    /// Why a request has been answered without the team's server, if one has since this was last asked.
    pub fn take_missed(&self) -> Option<Error> {
        self.missed.take()
    }

    /// What a request would reply, with nothing kept of what it writes.
    pub(crate) fn rehearse<R: Request>(&self, caller: &Caller, request: R) -> Result<R::Reply> {
        self.is_rehearsing.set(true);
        let reply = request.apply(self, caller);
        self.is_rehearsing.set(false);
        reply
    }

    /// The second half: housekeeping that now and then waits for the disk.
    pub fn upkeep(&self) {
        self.store.get().inspect(|store| store.upkeep());
    }

    /// For an engine that lives long: turns to `workspace`, and lets go of a store that is no longer the one there.
    pub fn turn_to(&mut self, workspace: Workspace) {
        if self.store.get().is_some_and(|store| !store.is_current(&workspace.store_dir)) {
            self.store.take();
        }
        self.workspace = workspace;
    }

    pub fn now(&self) -> Time {
        (self.clock)()
    }

    pub fn create_store(&self) -> Result<()> {
        self.explained(self.created_store().map(drop))
    }

    pub(crate) fn existing_store(&self) -> Result<Option<&Store>> {
        if self.store.get().is_some() || self.seat.is_some() {
            return Ok(self.store.get());
        }
        Ok(Store::open(&self.workspace.store_dir)?.map(|store| self.store.get_or_init(|| store)))
    }

    fn created_store(&self) -> Result<&Store> {
        match self.existing_store()? {
            Some(store) => Ok(store),
            None => Store::create(&self.workspace.store_dir).map(|store| self.store.get_or_init(|| store)),
        }
    }

    pub(crate) fn read<T>(&self, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        if let Some(seat) = &self.seat {
            return work(&self.begin_at(seat, Access::Read)?);
        }
        let empty;
        let store = match self.existing_store()? {
            Some(store) => store,
            None => {
                empty = Store::empty()?;
                &empty
            }
        };
        let _transaction = store.begin_read()?;
        let tx = self.begin(store.db(), self.now(), Config::load(&store.db())?);
        work(&Tx { now: clock::for_reading(&tx)?, ..tx })
    }

    /// A read of one statement, which on a server needs no transaction.
    pub(crate) fn glance<T>(&self, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        match &self.seat {
            Some(seat) => work(&self.begin_at(seat, Access::Glance)?),
            None => self.read(work),
        }
    }

    /// The time is read once the lock is held, so that the order of writes is the order of their times.
    pub(crate) fn write<T>(&self, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        let (tx, own) = match &self.seat {
            Some(seat) => {
                let tx = self.begin_at(seat, Access::Write)?;
                seat.database.begin_part().map(|()| (tx, None))?
            }
            None => {
                let store = self.created_store()?;
                let transaction = store.begin_write()?;
                let tx = self.begin(store.db(), self.now(), Config::load(&store.db())?);
                if clock::follow(&tx)? | copy::notice(&tx)? {
                    // What these two have set right must stand even if the request is refused.
                    team::review_touched(&tx)?;
                    transaction.commit()?;
                    return self.write(work);
                }
                (tx, Some((store, transaction)))
            }
        };
        let reply = work(&tx);
        match (own, &self.seat, reply.is_ok() && !tx.abandoned.get() && !self.is_rehearsing.get()) {
            (Some((store, transaction)), _, true) => {
                team::review_touched(&tx)?;
                transaction.commit()?;
                if tx.durable.get() {
                    store.sync()?;
                }
            }
            (_, Some(seat), true) => team::post(&tx, seat).map(|()| seat.keep_part())?,
            (_, Some(seat), false) => seat.database.take_back_part()?,
            _ => {}
        }
        reply
    }

    /// Whether there is anywhere to write without making a new store.
    pub(crate) fn has_store(&self) -> Result<bool> {
        Ok(self.seat.is_some() || self.existing_store()?.is_some())
    }

    /// Writes in the name of the caller's session, which this call starts or keeps awake.
    pub(crate) fn write_as<T>(&self, caller: &Caller, work: impl FnOnce(&Tx, &Session) -> Result<T>) -> Result<T> {
        if !self.has_store()? {
            // A caller with no identity must not leave a new store behind.
            self.read(|tx| caller.identify(tx))?;
        }
        self.write(|tx| work(tx, &*caller.enter(tx)?))
    }

    /// Like [`Engine::write_as`], but a request that fails or is refused leaves no new store behind.
    pub(crate) fn try_write_as<T>(&self, caller: &Caller, work: impl Fn(&Tx, &Session) -> Result<T>) -> Result<T> {
        if !self.has_store()? {
            let (reply, is_refused) = self.read(|tx| Ok((work(tx, &*caller.enter(tx)?)?, tx.abandoned.get())))?;
            if is_refused {
                return Ok(reply);
            }
        }
        self.write_as(caller, work)
    }

    /// For what people and agents have written, which must be on disk before it is acknowledged.
    pub(crate) fn write_durably_as<T>(&self, caller: &Caller, work: impl Fn(&Tx, &Session) -> Result<T>) -> Result<T> {
        self.try_write_as(caller, |tx, me| {
            team::refuse_if_joined(tx)?;
            work(tx, me).inspect(|_| tx.make_durable())
        })
    }

    fn begin<'a>(&'a self, db: Db<'a>, now: Time, config: Config) -> Tx<'a> {
        let (sessions, touched, abandoned, durable) = Default::default();
        let (workspace, seat) = (&self.workspace, self.seat.as_ref());
        Tx { db, now, config, workspace, sessions, seat, touched, abandoned, durable }
    }

    fn begin_at<'a>(&'a self, seat: &'a Seat, access: Access) -> Result<Tx<'a>> {
        let now = seat.open(access)?;
        Ok(self.begin(seat.db(), now, seat.config()?))
    }
}

impl Tx<'_> {
    /// On a server, whose request this is.
    pub(crate) fn origin(&self) -> Option<&Origin> {
        self.seat?.origin()
    }

    /// Says that something has changed of which a team keeps copies.
    pub(crate) fn touch(&self, topic: fn(String) -> Topic, id: &str) {
        self.touched.borrow_mut().insert(topic(id.to_owned()));
    }

    /// Lets the request reply as usual while nothing that it wrote is kept.
    pub(crate) fn abandon(&self) {
        self.abandoned.set(true);
    }

    pub(crate) fn make_durable(&self) {
        self.durable.set(true);
    }
}
