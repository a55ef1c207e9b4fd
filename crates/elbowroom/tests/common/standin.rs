//! A process that stands for a client, and lives until it is dropped.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;

use super::Ran;

pub struct Standin(Mutex<Child>);

/// What stands between a client and its hook.
#[derive(Debug, Clone, Copy)]
pub enum Between {
    Nothing,
    /// One that is started for this hook alone, and waits for it.
    Shell,
}

impl Standin {
    pub fn start() -> Self {
        Self(Command::new("sh").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap().into())
    }

    pub fn pid(&self) -> u32 {
        self.0.lock().unwrap().id()
    }

    /// Runs `command` as a descendant of its own.
    pub fn run(&self, command: &Command, input: &str, between: Between) -> Ran {
        let dir = tempfile::tempdir().unwrap();
        let [payload, out, err] = ["in", "out", "err"].map(|name| dir.path().join(name).display().to_string());
        std::fs::write(&payload, input).unwrap();
        let mut words = vec!["env".to_owned(), "-i".to_owned()];
        words
            .extend(command.get_envs().map(|(name, value)| format!("{}={}", name.display(), value.unwrap().display())));
        words.extend([command.get_program()].into_iter().chain(command.get_args()).map(|it| it.display().to_string()));
        let quoted = |word: &str| shlex::try_quote(word).unwrap().into_owned();
        let line = shlex::try_join(words.iter().map(String::as_str)).unwrap();
        let line = format!("{line} <{} >{} 2>{}; echo $?", quoted(&payload), quoted(&out), quoted(&err));
        let line = match between {
            Between::Nothing => line,
            Between::Shell => format!("({line})"),
        };
        let (mut shell, mut code) = (self.0.lock().unwrap(), String::new());
        let folder = quoted(command.get_current_dir().unwrap().to_str().unwrap());
        writeln!(shell.stdin.as_mut().unwrap(), "cd {folder}; {line}").unwrap();
        BufReader::new(shell.stdout.as_mut().unwrap()).read_line(&mut code).unwrap();
        let [out, err] = [out, err].map(|file| std::fs::read_to_string(file).unwrap());
        Ran { code: code.trim().parse().unwrap(), out, err }
    }
}

impl Drop for Standin {
    fn drop(&mut self) {
        let shell = self.0.get_mut().unwrap();
        shell.kill().unwrap();
        shell.wait().unwrap();
    }
}
