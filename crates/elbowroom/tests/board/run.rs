use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::common::{Lab, Ran};
use crate::races::{assert_each_once_and_in_order, tree_of_tasks};
use crate::{board, item, keys, together};

/// Starts `elbow run`, and returns once its script has begun. The script then lives until its input closes.
fn start(lab: &Lab, subject: &str, preamble: &str) -> Child {
    let mut command = lab.elbow_command(&format!("run {subject} -- sh -c"));
    let mut run = command.arg(format!("{preamble}\necho started; read _")).stdin(Stdio::piped()).spawn().unwrap();
    BufReader::new(run.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    run
}

/// Signals `run`, and waits with its input still open.
fn signal(mut run: Child, signal: Signal) -> Ran {
    let _input = run.stdin.take();
    kill_process(Pid::from_child(&run), signal).unwrap();
    run.wait_with_output().unwrap().into()
}

#[test]
fn the_claim_lasts_exactly_as_long_as_the_command_whose_status_is_returned() {
    for subject in ["--resource db", "--repo", "--file a"] {
        let lab = Lab::new();
        let script = format!(
            "elbow claim {subject} --session B > /dev/null; echo $?; elbow claim {subject} > /dev/null; exit 7"
        );
        let ran = lab.run("A", &format!("run {subject} -- sh -c '{script}'")).exits(7);
        assert_eq!((&*ran.out, &*ran.err), ("1\n", ""));
        assert!(lab.claims().is_empty());
    }
}

#[test]
fn runs_of_one_session_exclude_each_other_but_not_their_parent() {
    let lab = Lab::new();
    lab.run("A", "claim --resource db").exits(0);
    let first = start(&lab, "--resource db --session A", "");
    lab.run("A", "run --resource db -- touch ran").exits(1).says("Nothing was claimed");
    assert!(!lab.repo.join("ran").exists());
    let second = lab.elbow_command("run --resource db --wait 1h --session A -- echo mine").spawn().unwrap();
    first.wait_with_output().unwrap();
    Ran::from(second.wait_with_output().unwrap()).exits(0).says("mine");
    assert_eq!(lab.claims(), ["resource db A"]);
}

#[test]
fn the_command_is_given_its_item_and_number_and_its_status_settles_the_item() {
    let lab = board(&["e1", "e2", "e3"]);
    let echo = "sh -c 'echo $ELBOW_ITEM $ELBOW_ITEM_TITLE $ELBOW_NUMBER'";
    assert_eq!(lab.elbow(&format!("run --next --resource port --from 80 -- {echo}")).exits(0).out, "e1 Do e1 80\n");
    lab.elbow("run e2 -- sh -c 'kill -9 $$'").exits(137).says("Failure 1 of 3");
    lab.elbow("run e3 -- no-such-program").exits(127).says("no-such-program could not be started");
    lab.elbow("run e3 -- sh -c 'elbow item fail $ELBOW_ITEM'").exits(1).says("no longer held");
    assert_eq!(keys(&lab, "--status done"), "e1");
    assert!(item(&lab, "e2")["attempts"] == 1 && item(&lab, "e3")["attempts"] == 1);
}

#[test]
fn signals_are_passed_on_and_an_interruption_is_neither_success_nor_failure() {
    let lab = board(&["e1"]);
    for (sent, name) in [(Signal::TERM, "TERM"), (Signal::INT, "INT"), (Signal::HUP, "HUP")] {
        let run = start(&lab, "--next --loop", &format!("trap 'elbow owners >&2; exit 0' {name}"));
        signal(run, sent).exits(128 + sent.as_raw()).says("item  e1");
    }
    signal(start(&lab, "--resource db", "trap 'exit 5' USR1"), Signal::USR1).exits(5);
    assert!(lab.claims().is_empty());
    assert!(item(&lab, "e1")["attempts"] == 0 && item(&lab, "e1")["ready"] == true);
}

#[test]
fn a_signal_that_is_ignored_stays_so() {
    Lab::new().sh("nohup elbow run --repo -- sh -c 'kill -HUP $PPID $$'");
}

#[cfg(target_os = "linux")]
#[test]
fn a_run_that_is_killed_frees_its_claim_and_stops_its_command() {
    let lab = board(&["e1"]);
    signal(start(&lab, "e1", "trap 'echo stopped >&2; exit' TERM"), Signal::KILL).says("stopped");
    assert!(lab.claims().is_empty());
    lab.run("A", "claim --next").exits(0).says("died while it held this");
}

#[test]
fn a_client_under_run_is_its_child_and_hears_what_is_sent_to_the_item() {
    let lab = board(&["e1 --paths a"]);
    let run = start(&lab, "e1", "echo $ELBOW_SESSION > session");
    let client = lab.claude("A").with_env("ELBOW_SESSION", lab.read("session").trim());
    client.edit("a").silent();
    lab.run("B", "message e1 use the new schema").exits(0);
    lab.run("B", "message all lunch").exits(0);
    assert_eq!(client.edit("a").told("use the new schema").text.matches("lunch").count(), 1);
    lab.run("B", "message e1 too late").exits(0);
    Ran::from(run.wait_with_output().unwrap()).exits(1);
    lab.run("C", "claim e1").exits(0).says("too late");
}

#[test]
fn eight_loops_drain_a_plan() {
    let lab = tree_of_tasks();
    let script = "while elbow run --next --wait 1h -- sh -c 'echo $ELBOW_ITEM >> log'; do :; done";
    together(&lab, vec![script.to_owned(); 8]).into_iter().for_each(|ran| drop(ran.says("drained")));
    assert_each_once_and_in_order(&lab);
}

#[test]
fn a_task_that_crashes_its_worker_every_time_is_parked_and_the_loops_end() {
    let worker = "sh -c 'echo $ELBOW_ITEM >> log; test $ELBOW_ITEM != bad || kill -9 $$'";
    let shell_loop = format!("while elbow run --next --wait 1h -- {worker}; do :; done");
    for (script, count) in [(shell_loop, 8), (format!("elbow run --next --loop --wait 1h -- {worker}"), 1)] {
        let lab = board(&["bad", "good", "later --after bad", "last --after good"]);
        let ran = together(&lab, vec![script; count]);
        assert!(ran.iter().any(|ran| ran.out.contains("stuck")), "{ran:#?}");
        assert_eq!(lab.sh("sort log | xargs"), "bad bad bad good last\n");
        assert_eq!([keys(&lab, "--status parked"), keys(&lab, "--status blocked")], ["bad", "later"]);
    }
}

#[test]
fn a_loop_succeeds_only_if_it_drains_the_board() {
    let lab = board(&["e1", "e2"]);
    lab.elbow("run --next --loop -- false").exits(1).says("stuck");
    lab.sh("for key in e1 e2; do elbow item reopen $key --session A; done");
    lab.elbow("run --next --loop -- true").exits(0).says("drained");
}

#[test]
fn a_command_that_tidies_up_keeps_its_item_and_one_that_gives_it_up_is_counted() {
    let lab = board(&["e1 --paths a", "e2"]);
    let tidy = "elbow claim b; elbow release --all; elbow done; elbow owners --json > owners";
    lab.elbow(&format!("run e1 -- sh -c '{tidy}'")).exits(0).says("Ticked e1");
    assert_eq!(lab.try_sh("cat owners").rows("claims", &["subject"]), ["e1", "a"]);
    lab.elbow("run --next --loop -- sh -c 'elbow release $ELBOW_ITEM'").exits(1).says("parked after 3");
}

#[test]
fn an_item_that_is_blocked_or_handed_on_during_its_run_is_released() {
    for line in ["add Q --kind question --blocks b", "add C --parent b", "edit b --for human", "edit b --for codex"] {
        let lab = board(&["b"]);
        lab.elbow(&format!("run b -- elbow item {line}")).exits(0).says("Released b");
        assert!(item(&lab, "b")["status"] == "open" && item(&lab, "b")["attempts"] == 0 && lab.claims().is_empty());
    }
    // What it waited on from the start was the caller's choice.
    board(&["a", "b --after a"]).elbow("run b -- true").exits(0).says("Ticked b");
    let splitter = "sh -c 'test $ELBOW_ITEM != b || elbow item add More --parent b'";
    board(&["b"]).elbow(&format!("run --next --loop -- {splitter}")).exits(1).says("parked after being put off 5");
}

#[test]
fn a_signal_reaches_what_the_command_started_and_the_claim_outlasts_it() {
    let lab = board(&["e1"]);
    // It tidies up only once its parent, the command, has gone.
    let tidy = "while kill -0 $PPID 2> /dev/null; do :; done; elbow owners >&2; exit";
    lab.write("worker", format!("trap '{tidy}' TERM; echo started; read _"));
    signal(start(&lab, "e1", "sh worker"), Signal::TERM).exits(143).says("item  e1");
    assert!(lab.claims().is_empty());
}

#[test]
fn a_suspended_process_is_ended_too_and_one_that_lingers_is_named() {
    let lab = board(&["e1"]);
    lab.write("worker", "(until grep -q 'T (stopped)' /proc/$$/status; do :; done; echo started) & kill -STOP $$");
    signal(start(&lab, "e1", "sh worker"), Signal::TERM).exits(143);

    lab.write("worker", "trap '' TERM; echo $$ > pid; echo started; read _");
    let mut run = start(&lab, "e1", "sh worker");
    kill_process(Pid::from_child(&run), Signal::TERM).unwrap();
    let mut said = BufReader::new(run.stderr.take().unwrap()).lines().map(Result::unwrap);
    let line = said.find(|line| line.starts_with("Waiting for")).unwrap();
    assert!(line.ends_with(&format!(": kill {}", lab.read("pid").trim())), "{line}");
    assert_eq!(run.wait().unwrap().code(), Some(143));
}

#[test]
fn a_command_can_read_the_terminal() {
    use rustix::pty;
    let terminal = pty::openpt(pty::OpenptFlags::RDWR | pty::OpenptFlags::NOCTTY).unwrap();
    pty::grantpt(&terminal).and_then(|()| pty::unlockpt(&terminal)).unwrap();
    let name = pty::ptsname(&terminal, Vec::new()).unwrap().into_string().unwrap();
    rustix::io::write(&terminal, b"typed\n").unwrap();
    let script = format!("exec 3<>{name}; elbow run --repo -- head -n 1 /dev/tty; exit");
    Lab::new().try_sh(&script).exits(0).says("typed");
}

#[test]
fn a_session_is_refused_what_its_own_run_holds_unless_it_calls_from_inside() {
    let lab = Lab::new();
    let run = start(&lab, "--resource db --session A", "");
    lab.run("A", "claim --resource db").exits(1).says("Nothing was claimed");
    run.wait_with_output().unwrap();
    for inner in ["claim --resource db", "run --resource db -- true", "claim --resource db --session A"] {
        lab.run("A", &format!("run --resource db -- elbow {inner}")).exits(0);
    }
}

#[test]
fn run_shows_what_is_sent_to_its_item() {
    let lab = board(&["e1"]);
    lab.run("A", "message e1 use v2").exits(0);
    let ran = lab.run("A", "run e1 -- elbow message e1 meanwhile --session B").exits(0).says("\"meanwhile\"");
    assert_eq!(ran.err.matches("use v2").count(), 1);
}

#[test]
fn a_loop_stops_when_its_command_fails_on_item_after_item() {
    let lab = board(&["e1", "e2", "e3", "e4", "e5"]);
    lab.elbow("run --next --loop -- sh -c no-such-agent").exits(1).says("failed on 3 items in a row");
    assert_eq!(keys(&lab, "--status ready"), "e3 e4 e5");
    let lab = board(&["bad1", "bad2", "good", "bad3"]);
    lab.elbow("run --next --loop -- sh -c 'test $ELBOW_ITEM = good'").exits(1).says("stuck");
}

#[test]
fn an_answer_that_overrules_a_finished_run_names_what_was_built() {
    for (blocks, answer, is_overruled) in [("--blocks e1", "no", true), ("", "no", true), ("", "Yes", false)] {
        let lab = board(&["e1"]);
        let script = format!("elbow item add Q --key q --kind question {blocks}; elbow item assume q yes");
        lab.elbow(&format!("run e1 -- sh -c '{script}'")).exits(0).says("Ticked e1");
        let out = lab.run("human", &format!("item answer q {answer}")).exits(0).out;
        assert!(!out.contains("will be told"), "{out}");
        assert_eq!([out.contains("overrules"), out.contains("item reopen e1")], [is_overruled; 2], "{out}");
    }
}
