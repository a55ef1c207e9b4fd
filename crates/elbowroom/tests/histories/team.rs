//! The same histories through joined clones and two servers, which are killed too.

use std::time::Duration;

use crate::check::Workload;
use crate::common::Team;

/// A server is killed after so many milliseconds, and started again at once.
const SERVER_LIFE: std::ops::Range<u64> = 300..3000;

#[test]
fn clients_and_servers_killed_at_random_break_no_promise() {
    let team = Team { has_real_clock: true, ..Team::new() };
    team.host.set_clock(elbowroom_engine::Time::now());
    let servers = [team.serve(), team.serve()];
    let clones = [("alice", 0), ("alice", 1), ("bob", 0), ("carol", 1)].map(|(who, at)| team.member(who, &servers[at]));
    let workload = Workload { afterlife: Duration::from_secs(5), ..Workload::from_environment() };
    let (mut random, mut kills) = (fastrand::Rng::with_seed(workload.seed), 0);
    let history = workload.prepare(&clones.each_ref()).record_beside(|is_finished| {
        while !is_finished() {
            std::thread::sleep(Duration::from_millis(random.u64(SERVER_LIFE)));
            team.restart(&servers[random.usize(..servers.len())]);
            kills += 1;
        }
    });
    println!("{kills} servers killed");
    history.assert_sound();
}
