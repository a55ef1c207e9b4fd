//! Connections to the database, each used by one blocking thread at a time.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use elbowroom_engine::team::Database;
use elbowroom_engine::{Code, Error, Result};
use tokio::sync::Semaphore;

/// A request that has waited this long for a connection is turned away, so that no backlog builds up.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

pub(super) struct Pool {
    url: String,
    size: usize,
    idle: Arc<Mutex<Vec<Arc<Database>>>>,
    all: Arc<Semaphore>,
    /// One project gets half at most, so that its writers, waiting on each other, cannot starve the rest.
    shares: Mutex<HashMap<String, Arc<Semaphore>>>,
}

impl Pool {
    pub(super) fn new(url: String, size: usize) -> Self {
        Self { url, size, idle: Arc::default(), all: Arc::new(Semaphore::new(size)), shares: Mutex::default() }
    }

    pub(super) fn in_use(&self) -> usize {
        self.size - self.all.available_permits()
    }

    /// The work runs to its end even if the caller hangs up.
    pub(super) async fn run<T: Send + 'static>(
        &self,
        project: Option<&str>,
        work: impl FnOnce(Arc<Database>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let share = project.map(|project| {
            let mut shares = self.shares.lock().unwrap_or_else(PoisonError::into_inner);
            shares.entry(project.to_owned()).or_insert_with(|| Semaphore::new(self.size.div_ceil(2)).into()).clone()
        });
        let turns = async {
            let mut turns = Vec::new();
            for semaphore in share.into_iter().chain([self.all.clone()]) {
                turns.push(semaphore.acquire_owned().await);
            }
            turns
        };
        let busy = |_| Error::new(Code::Unavailable, "The team's server is too busy. Nothing was written.");
        let turns = tokio::time::timeout(LONGEST_WAIT, turns).await.map_err(busy)?;
        let (idle, url) = (self.idle.clone(), self.url.clone());
        let job = move || {
            let idle = || idle.lock().unwrap_or_else(PoisonError::into_inner);
            let database = idle().pop().unwrap_or_else(|| Database::new(&url).into());
            // After a panic the connection is closed, and its transaction with it.
            let done = work(database.clone());
            idle().push(database);
            drop(turns);
            done
        };
        tokio::task::spawn_blocking(job).await.map_err(super::trouble)?
    }
}
