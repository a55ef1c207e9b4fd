//! A simple command: its assignments, words and redirections.

use brush_parser::ast::{
    self, AssignmentName, AssignmentValue, CommandPrefixOrSuffixItem as Item, IoFileRedirectKind as Kind,
    IoFileRedirectTarget as Target, IoRedirect, ProcessSubstitutionKind,
};

use super::{Exit, Input, Jump, Outcome, Shell};
use crate::limits::cost;
use crate::text::Text;
use crate::{Act, commands};

/// Where a command's standard streams have been sent.
#[derive(Default)]
struct Streams {
    stdin: Option<Input>,
    stdout_diverted: bool,
}

/// Whether a variable changes what programs are run, or how the shell reads words and paths.
fn changes_meaning(name: &str, values: &[Text]) -> bool {
    match name {
        "PAGER" | "GIT_PAGER" | "MANPAGER" => !values.iter().all(|value| value.is("cat") || value.is("")),
        "PATH" | "CDPATH" | "GLOBIGNORE" | "BASH_ENV" | "ENV" | "LESSOPEN" | "RIPGREP_CONFIG_PATH" => true,
        _ => ["LD_", "DYLD_", "GIT_CONFIG", "GIT_EXTERNAL_DIFF", "GIT_EXEC_PATH", "GIT_SSH", "GIT_TRACE"]
            .iter()
            .any(|prefix| name.starts_with(prefix)),
    }
}

impl Shell<'_> {
    pub(crate) fn assign(&mut self, name: &str, values: Vec<Text>) {
        self.opaque_if(changes_meaning(name, &values));
        self.scope.set(name, values);
    }

    pub(super) fn run_simple(&mut self, command: &ast::SimpleCommand) -> Outcome {
        let prefix = command.prefix.as_ref().map_or(&[][..], |prefix| &prefix.0);
        let suffix = command.suffix.as_ref().map_or(&[][..], |suffix| &suffix.0);
        let mut words = command.word_or_name.as_ref().map_or(Vec::new(), |word| self.expand_word(&word.value));
        let declares = words.first().and_then(Text::known).is_some_and(commands::is_declaration);
        for item in suffix {
            match item {
                Item::AssignmentWord(assignment, _) if declares => {
                    self.run_assignment(assignment);
                    words.push(assigned_name(assignment).into());
                }
                Item::Word(word) | Item::AssignmentWord(_, word) => words.extend(self.expand_word(&word.value)),
                Item::ProcessSubstitution(kind, body) => {
                    self.run_process(kind, body);
                    words.push("/dev/fd/63".into());
                }
                Item::IoRedirect(_) => {}
            }
        }
        let redirects = prefix.iter().chain(suffix).filter_map(|item| match item {
            Item::IoRedirect(redirect) => Some(redirect),
            _ => None,
        });
        self.with_redirects(redirects, |shell| {
            let mut saved = Vec::new();
            let mut exit = Exit::Success;
            for item in prefix {
                let Item::AssignmentWord(assignment, _) = item else { continue };
                let name = assigned_name(assignment);
                saved.push((name, shell.scope.save(name)));
                shell.run_assignment(assignment);
                // Its status is that of a substitution in it, which is not kept.
                exit = Exit::Hopeful;
                if !words.is_empty() {
                    shell.scope.export(name);
                }
            }
            if words.is_empty() {
                return Outcome::silent(exit);
            }
            let outcome = shell.call(&words);
            for (name, variable) in saved.into_iter().rev() {
                shell.scope.restore(name, variable);
            }
            outcome
        })
    }

    /// Runs a function of the line, or else a command.
    fn call(&mut self, words: &[Text]) -> Outcome {
        let Some(function) = words[0].known().and_then(|name| self.scope.functions.get(name)).cloned() else {
            return commands::run(self, words);
        };
        self.spend(self.scope.size() + words.iter().map(|word| cost::WORD + word.len()).sum::<usize>());
        let outer = self.scope.clone();
        self.scope.locals = ["@".into()].into();
        self.scope.set("@", words[1..].to_vec());
        self.calls += 1;
        let outcome = self.run_redirected(&function.0, function.1.as_ref());
        self.calls -= 1;
        self.jump = self.jump.filter(|&jump| jump == Jump::Exit);
        for name in std::mem::replace(&mut self.scope.locals, outer.locals.clone()) {
            self.scope.restore(&name, outer.save(&name));
        }
        outcome
    }

    fn run_assignment(&mut self, assignment: &ast::Assignment) {
        let name = assigned_name(assignment);
        let mut values = match &assignment.value {
            AssignmentValue::Scalar(word) => vec![self.expand_text(&word.value)],
            AssignmentValue::Array(items) => items.iter().flat_map(|(_, word)| self.expand_word(&word.value)).collect(),
        };
        if let AssignmentName::ArrayElementName(_, index) = &assignment.name {
            self.expand_text(index);
            values = vec![Text::Unknown];
        } else if assignment.append {
            let mut old = self.scope.values(name).map_or(vec![Text::Unknown], <[Text]>::to_vec);
            self.spend(old.iter().map(|value| cost::WORD + value.len()).sum());
            match (&assignment.value, old.first_mut()) {
                (AssignmentValue::Scalar(_), Some(first)) => first.append(&values[0]),
                _ => old.append(&mut values),
            }
            values = old;
        }
        self.assign(name, values);
    }

    pub(super) fn with_redirects<'a>(
        &mut self,
        redirects: impl Iterator<Item = &'a IoRedirect>,
        run: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome {
        let mut streams = Streams::default();
        for redirect in redirects {
            self.redirect(redirect, &mut streams);
        }
        let outer_stdin = streams.stdin.map(|stdin| std::mem::replace(&mut self.stdin, stdin));
        let start = self.forecast.impacts.len();
        let outcome = run(self);
        if let Some(stdin) = outer_stdin {
            self.stdin = stdin;
        }
        if !streams.stdout_diverted {
            return outcome;
        }
        self.unshow(start..self.forecast.impacts.len());
        Outcome::silent(outcome.exit)
    }

    fn redirect(&mut self, redirect: &IoRedirect, streams: &mut Streams) {
        let mut input = |descriptor: &Option<i32>, input: Input| {
            if descriptor.unwrap_or(0) == 0 {
                streams.stdin = Some(input);
            }
        };
        match redirect {
            IoRedirect::HereString(descriptor, word) => {
                let mut text = self.expand_text(&word.value);
                text.append(&"\n".into());
                input(descriptor, text.into());
            }
            IoRedirect::File(descriptor, Kind::Read, Target::ProcessSubstitution(kind, body)) => {
                input(descriptor, self.run_process(kind, body).into());
            }
            IoRedirect::File(descriptor, Kind::Read | Kind::DuplicateInput, target) => {
                let name = self.redirect_target(target);
                let file = self.path(&name).filter(|_| matches!(target, Target::Filename(_)));
                input(
                    descriptor,
                    Input { text: if name.is("/dev/null") { Text::empty() } else { Text::Unknown }, file },
                );
            }
            IoRedirect::File(descriptor, kind, target) => {
                let name = self.redirect_target(target);
                let is_descriptor = |name: &str| name.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
                match kind {
                    Kind::DuplicateOutput if name.known().is_some_and(is_descriptor) => {}
                    Kind::Append | Kind::ReadAndWrite => self.write(&name, Act::Edit),
                    _ => self.write(&name, Act::Overwrite),
                }
                streams.stdout_diverted |= descriptor.unwrap_or(1) == 1 && !name.is("/dev/stdout");
            }
            IoRedirect::OutputAndError(word, appends) => {
                let name = self.redirect_word(word);
                self.write(&name, if *appends { Act::Edit } else { Act::Overwrite });
                streams.stdout_diverted = true;
            }
            // These were all lifted into here strings.
            IoRedirect::HereDocument(..) => drop(self.opaque()),
        }
    }

    fn redirect_target(&mut self, target: &Target) -> Text {
        match target {
            Target::Filename(word) | Target::Duplicate(word) => self.redirect_word(word),
            Target::Fd(descriptor) => Text::Known(descriptor.to_string()),
            Target::ProcessSubstitution(kind, body) => {
                self.run_process(kind, body);
                "/dev/fd/63".into()
            }
        }
    }

    fn redirect_word(&mut self, word: &ast::Word) -> Text {
        <[Text; 1]>::try_from(self.expand_word(&word.value)).map_or(Text::Unknown, |[name]| name)
    }

    /// Runs `<(…)` or `>(…)`, and returns its output.
    fn run_process(&mut self, kind: &ProcessSubstitutionKind, body: &ast::SubshellCommand) -> Text {
        let is_fed = matches!(kind, ProcessSubstitutionKind::Write);
        let outer_stdin = is_fed.then(|| std::mem::replace(&mut self.stdin, Text::Unknown.into()));
        let output = self.capture(|shell| shell.run_list(&body.list));
        if let Some(stdin) = outer_stdin {
            self.stdin = stdin;
        }
        output
    }
}

fn assigned_name(assignment: &ast::Assignment) -> &str {
    let (AssignmentName::VariableName(name) | AssignmentName::ArrayElementName(name, _)) = &assignment.name;
    name
}
