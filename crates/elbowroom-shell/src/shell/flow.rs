//! Lists, pipelines, conditions and loops.
//!
//! A command that certainly does not run is skipped. One that may run counts, since the line's author means it to be
//! possible. The exception is a test within a loop, which picks files: listing them all would be a guess.

use std::rc::Rc;

use brush_parser::ast::{self, AndOr, Command, CompoundCommand, CompoundList, ExtendedTestExpr};

use super::{Exit, Outcome, Shell};
use crate::limits::cost;
use crate::text::Text;
use crate::{commands, wildcard};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Jump {
    Continue,
    Break,
    Return,
    Exit,
}

impl Exit {
    fn negated(self) -> Self {
        match self {
            Self::Success => Self::Failure,
            Self::Failure => Self::Success,
            unsure => unsure,
        }
    }
}

impl Shell<'_> {
    pub(crate) fn can_jump(&self, jump: Jump) -> bool {
        match jump {
            Jump::Continue | Jump::Break => self.loops > 0,
            Jump::Return => self.calls > 0,
            Jump::Exit => true,
        }
    }

    pub(super) fn run_items<'a>(&mut self, items: impl Iterator<Item = &'a ast::CompoundListItem>) -> Outcome {
        let mut outcome = Outcome::silent(Exit::Success);
        for ast::CompoundListItem(chain, separator) in items {
            if self.jump.is_some() || self.disk.budget.is_spent() {
                break;
            }
            outcome.then(match separator {
                ast::SeparatorOperator::Sequence => self.run_chain(chain),
                ast::SeparatorOperator::Async => {
                    Outcome { exit: Exit::Success, ..self.subshell(|shell| shell.run_chain(chain)) }
                }
            });
        }
        outcome
    }

    pub(super) fn run_list(&mut self, list: &CompoundList) -> Outcome {
        self.run_items(list.0.iter())
    }

    /// Pipelines joined by `&&` and `||`.
    fn run_chain(&mut self, chain: &ast::AndOrList) -> Outcome {
        let in_doubt = self.in_doubt;
        let mut outcome = self.as_condition(!chain.additional.is_empty(), |shell| shell.run_pipeline(&chain.first));
        // The scope as it would be had the chain stopped at a test.
        let mut stopped = None;
        for (index, link) in chain.additional.iter().enumerate() {
            let (AndOr::And(pipeline) | AndOr::Or(pipeline)) = link;
            let is_and = matches!(link, AndOr::And(_));
            let is_last = index + 1 == chain.additional.len();
            let run = |shell: &mut Self| shell.as_condition(!is_last, |shell| shell.run_pipeline(pipeline));
            match (outcome.exit, is_and) {
                _ if self.jump.is_some() => break,
                (Exit::Failure, true) | (Exit::Success, false) => {}
                (Exit::Success, true) | (Exit::Failure, false) => outcome.then(run(self)),
                (Exit::Hopeful, true) => {
                    outcome.then(run(self));
                    // What follows `a && exit` is there for when `a` fails.
                    self.jump = None;
                    if outcome.exit == Exit::Success {
                        outcome.exit = Exit::Hopeful;
                    }
                }
                (Exit::Undecided, true) => {
                    self.spend(self.scope.size());
                    stopped.get_or_insert_with(|| self.scope.clone());
                    self.in_doubt |= self.loops > 0;
                    outcome.then(run(self));
                    outcome = Outcome { exit: Exit::Undecided, output: outcome.output.some_lines(), ..outcome };
                }
                (guard, false) => {
                    let fallback = self.perhaps(guard, run);
                    outcome.then(fallback);
                }
            }
        }
        if let Some(stopped) = stopped {
            self.rejoin(stopped, in_doubt);
        }
        outcome
    }

    /// Runs something whose failure does not trip `set -e`.
    fn as_condition(&mut self, is_condition: bool, run: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        self.conditions += usize::from(is_condition);
        let outcome = run(self);
        self.conditions -= usize::from(is_condition);
        outcome
    }

    /// Runs something that may or may not run, depending on a command that ended with `guard`.
    fn perhaps(&mut self, guard: Exit, run: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        self.spend(self.scope.size());
        let (skipped, in_doubt) = (self.scope.clone(), self.in_doubt);
        self.in_doubt |= self.loops > 0 && guard == Exit::Undecided;
        let outcome = run(self);
        self.rejoin(skipped, in_doubt);
        let output = if outcome.output.is("") { outcome.output } else { outcome.output.some_lines() };
        Outcome { exit: guard, output, relays: outcome.relays }
    }

    /// Goes on after a branch that may have been skipped.
    fn rejoin(&mut self, skipped: super::Scope, in_doubt: bool) {
        match self.jump.take() {
            // The rest of the round depends on the same test, so the doubt stays.
            Some(Jump::Continue | Jump::Break) => self.scope = skipped,
            Some(Jump::Return | Jump::Exit) => (self.scope, self.in_doubt) = (skipped, in_doubt),
            None => {
                self.scope.merge(&skipped);
                self.in_doubt = in_doubt;
            }
        }
    }

    fn run_pipeline(&mut self, pipeline: &ast::Pipeline) -> Outcome {
        let mut outcome = self.as_condition(pipeline.bang, |shell| match pipeline.seq.as_slice() {
            [only] => shell.run_command(only),
            stages => shell.run_stages(stages),
        });
        if pipeline.bang {
            outcome.exit = outcome.exit.negated();
        } else if outcome.exit == Exit::Failure && self.scope.settings.errexit && self.conditions == 0 {
            self.jump = Some(Jump::Exit);
        }
        outcome
    }

    fn run_stages(&mut self, stages: &[Command]) -> Outcome {
        let (start, captured) = (self.forecast.impacts.len(), self.captured);
        let mut outcome = Outcome::silent(Exit::Success);
        let mut outer_stdin = None;
        for (index, stage) in stages.iter().enumerate() {
            if index > 0 {
                let previous = std::mem::replace(&mut self.stdin, outcome.output.into());
                outer_stdin.get_or_insert(previous);
            }
            self.captured = captured || index + 1 < stages.len();
            let upstream = start..self.forecast.impacts.len();
            outcome = self.subshell(|shell| shell.run_command(stage));
            if !outcome.relays {
                self.unshow(upstream);
            }
        }
        if let Some(stdin) = outer_stdin {
            self.stdin = stdin;
        }
        if self.scope.settings.pipefail && outcome.exit == Exit::Success {
            outcome.exit = Exit::Hopeful;
        }
        outcome
    }

    fn run_command(&mut self, command: &Command) -> Outcome {
        self.deeper(|shell| match command {
            Command::Simple(simple) => shell.run_simple(simple),
            Command::Compound(compound, redirects) => shell.run_redirected(compound, redirects.as_ref()),
            Command::ExtendedTest(test, redirects) => shell
                .with_redirects(redirects.iter().flat_map(|list| &list.0), |shell| {
                    Outcome::silent(shell.decide(&test.expr).into())
                }),
            Command::Function(function) => {
                // Defining it copies its tree, whose size is not at hand.
                shell.spend(cost::COMMAND * 100);
                shell.scope.functions.insert(function.fname.value.as_str().into(), Rc::new(function.body.clone()));
                Outcome::silent(Exit::Success)
            }
        })
    }

    pub(super) fn run_redirected(&mut self, body: &CompoundCommand, redirects: Option<&ast::RedirectList>) -> Outcome {
        self.with_redirects(redirects.iter().flat_map(|list| &list.0), |shell| shell.run_compound(body))
    }

    fn run_compound(&mut self, compound: &CompoundCommand) -> Outcome {
        match compound {
            CompoundCommand::BraceGroup(group) => self.run_list(&group.list),
            CompoundCommand::Subshell(subshell) => self.subshell(|shell| shell.run_list(&subshell.list)),
            CompoundCommand::IfClause(clause) => {
                let others = clause.elses.iter().flatten().map(|other| (other.condition.as_ref(), &other.body));
                let branches: Vec<_> = [(Some(&clause.condition), &clause.then)].into_iter().chain(others).collect();
                self.run_if(&branches)
            }
            CompoundCommand::CaseClause(clause) => self.run_case(clause),
            CompoundCommand::ForClause(clause) => self.run_for(clause),
            CompoundCommand::WhileClause(clause) => self.run_while(clause, false),
            CompoundCommand::UntilClause(clause) => self.run_while(clause, true),
            CompoundCommand::Arithmetic(command) => {
                self.expand_text(&command.expr.value);
                Outcome::silent(Exit::Undecided)
            }
            CompoundCommand::ArithmeticForClause(clause) => {
                if let Some(header) = &clause.initializer {
                    self.expand_text(&header.value);
                }
                self.repeat_unknown(|shell| shell.run_list(&clause.body.list))
            }
            CompoundCommand::Coprocess(_) => self.opaque(),
        }
    }

    fn run_if(&mut self, branches: &[(Option<&CompoundList>, &CompoundList)]) -> Outcome {
        let [(condition, body), others @ ..] = branches else { return Outcome::silent(Exit::Success) };
        let Some(condition) = condition else { return self.run_list(body) };
        let mut outcome = self.as_condition(true, |shell| shell.run_list(condition));
        let otherwise = |shell: &mut Self| shell.deeper(|shell| shell.run_if(others));
        match outcome.exit {
            Exit::Success => outcome.then(self.run_list(body)),
            Exit::Failure => outcome.then(otherwise(self)),
            _ if self.jump.is_some() => {}
            guard => {
                outcome.then(self.perhaps(guard, |shell| shell.run_list(body)));
                outcome.then(self.perhaps(guard, otherwise));
            }
        }
        outcome
    }

    fn run_case(&mut self, clause: &ast::CaseClauseCommand) -> Outcome {
        let value = self.expand_text(&clause.value.value);
        let mut outcome = Outcome::silent(Exit::Success);
        let mut decided = true;
        for case in &clause.cases {
            let matches: Vec<_> = case.patterns.iter().map(|pattern| self.matches(&value, pattern)).collect();
            let run = |shell: &mut Self| shell.run_items(case.cmd.iter().flat_map(|list| &list.0));
            decided &= !matches.contains(&None);
            if !decided {
                outcome.then(self.perhaps(Exit::Undecided, run));
            } else if matches.contains(&Some(true)) {
                outcome.then(run(self));
                if self.jump.is_some() || matches!(case.post_action, ast::CaseItemPostAction::ExitCase) {
                    break;
                }
                decided = false;
            }
        }
        outcome
    }

    fn matches(&mut self, value: &Text, pattern: &ast::Word) -> Option<bool> {
        let pattern = self.expand_pattern(&pattern.value)?;
        Some(wildcard::matches(&pattern, value.known()?, &self.disk.budget))
    }

    fn run_for(&mut self, clause: &ast::ForClauseCommand) -> Outcome {
        let values = match &clause.values {
            Some(words) => words.iter().flat_map(|word| self.expand_word(&word.value)).collect(),
            None => self.scope.values("@").map_or(vec![Text::Unknown], <[Text]>::to_vec),
        };
        self.spend(values.iter().map(|value| cost::WORD + value.len()).sum());
        let mut outcome = Outcome::silent(Exit::Success);
        for value in values {
            let run = |shell: &mut Self| {
                shell.scope.set(&clause.variable_name, vec![value.clone()]);
                shell.run_list(&clause.body.list)
            };
            if value.known().is_none() {
                outcome.then(self.repeat_unknown(run));
            } else if !self.run_round(&mut outcome, run) {
                break;
            }
        }
        outcome
    }

    /// Follows the loop for as long as its condition reads known input, as `while read` does.
    fn run_while(&mut self, clause: &ast::WhileOrUntilClauseCommand, until: bool) -> Outcome {
        let ast::WhileOrUntilClauseCommand(condition, body, _) = clause;
        let mut outcome = Outcome::silent(Exit::Success);
        loop {
            let unread = self.stdin.text.len();
            let exit = self.as_condition(true, |shell| shell.run_list(condition)).exit;
            let exit = if until { exit.negated() } else { exit };
            if exit == Exit::Failure || self.jump.is_some() {
                return outcome;
            }
            if exit != Exit::Success || self.stdin.text.len() == unread {
                outcome.then(self.repeat_unknown(|shell| {
                    let outcome = shell.run_list(&body.list);
                    shell.as_condition(true, |shell| shell.run_list(condition));
                    outcome
                }));
                return outcome;
            }
            if !self.run_round(&mut outcome, |shell| shell.run_list(&body.list)) {
                return outcome;
            }
        }
    }

    /// Runs one round of a loop, and says whether the loop goes on.
    fn run_round(&mut self, outcome: &mut Outcome, run: impl FnOnce(&mut Self) -> Outcome) -> bool {
        let in_doubt = self.in_doubt;
        self.loops += 1;
        outcome.then(run(self));
        (self.loops, self.in_doubt) = (self.loops - 1, in_doubt);
        let jump = self.jump;
        self.jump = jump.filter(|jump| matches!(jump, Jump::Return | Jump::Exit));
        matches!(jump, None | Some(Jump::Continue)) && !self.disk.budget.is_spent()
    }

    /// Runs a body any number of times: once as things are, and once more without what the first round changed.
    fn repeat_unknown(&mut self, run: impl Fn(&mut Self) -> Outcome) -> Outcome {
        let mut outcome = Outcome::silent(Exit::Hopeful);
        for _ in 0..2 {
            outcome.then(self.perhaps(Exit::Hopeful, |shell| {
                let mut round = Outcome::silent(Exit::Hopeful);
                shell.run_round(&mut round, &run);
                round
            }));
        }
        outcome
    }

    /// The value of `[[ … ]]`.
    fn decide(&mut self, test: &ExtendedTestExpr) -> Option<bool> {
        match test {
            ExtendedTestExpr::And(left, right) | ExtendedTestExpr::Or(left, right) => {
                let decisive = Some(matches!(test, ExtendedTestExpr::Or(..)));
                match self.decide(left) {
                    left if left == decisive => left,
                    left => Some(self.decide(right)?).filter(|&right| left.is_some() || Some(right) == decisive),
                }
            }
            ExtendedTestExpr::Not(inner) => self.decide(inner).map(|value| !value),
            ExtendedTestExpr::Parenthesized(inner) => self.decide(inner),
            ExtendedTestExpr::UnaryTest(predicate, word) => {
                let operand = self.expand_text(&word.value);
                commands::unary_test(self, &predicate.to_string(), &operand)
            }
            ExtendedTestExpr::BinaryTest(predicate, left, right) => {
                let left = self.expand_text(&left.value);
                let matches = self.matches(&left, right);
                match predicate {
                    ast::BinaryPredicate::StringExactlyMatchesPattern => matches,
                    ast::BinaryPredicate::StringDoesNotExactlyMatchPattern => matches.map(|value| !value),
                    _ => None,
                }
            }
        }
    }
}
