use crate::common::Lab;

#[test]
fn bash_completes_commands_and_flags_outside_a_repository() {
    let lab = Lab::empty();
    let complete = |[first, second]: [&str; 2]| {
        lab.sh(&format!(
            r#"eval "$(elbow completions bash)"; COMP_WORDS=(elbow {first} {second}); COMP_CWORD=2
               _elbow elbow {second} {first}; echo "${{COMPREPLY[@]}}""#
        ))
    };
    assert_eq!(complete(["item", "ti"]), "tick\n");
    assert_eq!(complete(["claim", "--rea"]), "--reason\n");
}

#[test]
fn a_closed_pipe_is_quiet_and_an_unknown_shell_is_refused() {
    let lab = Lab::empty();
    let ran = lab.try_sh("set -o pipefail; elbow completions zsh | head -1").exits(0);
    assert_eq!((&*ran.out, &*ran.err), ("#compdef elbow\n", ""));
    lab.elbow("completions csh").exits(2).says("bash, elvish, fish");
}
