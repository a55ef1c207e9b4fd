//! The same test on a clone's own store and in a team's database.

use std::path::Path;
use std::sync::Arc;

use elbowroom_engine::team::{Database, Seat};
use elbowroom_engine::{Clock, Engine, Workspace};

/// The team's database is `TEST_DATABASE`, which `tests/team/run` sets to PostgreSQL, or else a SQLite file.
pub(crate) fn engines(dir: &Path, clock: &Clock) -> [Engine; 2] {
    let workspace = Workspace::create_plain(dir, None).unwrap();
    let file = || workspace.store_dir.join("team.db").to_str().unwrap().to_owned();
    let database = Arc::new(Database::new(&std::env::var("TEST_DATABASE").unwrap_or_else(|_| file())));
    database.upgrade().unwrap();
    let seat = Seat::new(database, dir.to_str().unwrap(), Some(clock.clone())).unwrap();
    [Engine::new(workspace.clone(), clock.clone()), Engine::seated(workspace, seat)]
}
