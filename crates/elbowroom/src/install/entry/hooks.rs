//! Our command under each event in `{"hooks": {EVENT: [{"matcher": …, "hooks": [HANDLER]}]}}`, or without
//! the groups in `{"version": 1, "hooks": {EVENT: [HANDLER]}}`.

use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};

use super::{Edited, json};

const BEGINNING: &str = "test ! -x ";
const SCOPE: &str = r#" || test ! "$(git rev-parse --git-common-dir 2>/dev/null)" -ef "#;
/// Cursor runs a user's hooks in its own folder.
const CURSOR_SCOPE: &str = concat!(
    r#" || test ! "$(git -C "$CURSOR_PROJECT_DIR" rev-parse --path-format=absolute --git-common-dir 2>/dev/null)""#,
    " -ef "
);

/// How a client wants its hooks written.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::install) enum Form {
    Claude,
    /// As Claude Code's, with timeouts in milliseconds.
    Gemini,
    /// With no groups.
    Copilot,
    /// As Copilot CLI's, with a command that always prints JSON.
    Cursor,
}

#[derive(PartialEq)]
pub(in crate::install) struct Event {
    name: &'static str,
    tools: Option<&'static str>,
    timeout_seconds: u32,
    rewakes: bool,
}

impl Event {
    pub(in crate::install) const fn new(name: &'static str) -> Self {
        Self { name, tools: None, timeout_seconds: 10, rewakes: false }
    }

    pub(in crate::install) const fn for_tools(self, matcher: &'static str) -> Self {
        Self { tools: Some(matcher), ..self }
    }

    /// The hook runs in the background, and starts a turn by exiting 2.
    pub(in crate::install) const fn rewaking(self) -> Self {
        Self { rewakes: true, ..self }
    }

    pub(in crate::install) const fn within(self, timeout_seconds: u32) -> Self {
        Self { timeout_seconds, ..self }
    }
}

#[derive(Clone, PartialEq)]
pub(in crate::install) struct Hooks {
    pub(in crate::install) client: &'static str,
    pub(in crate::install) events: &'static [Event],
    pub(in crate::install) binary: String,
    /// For user-wide settings: the git directory of the one repository in which the hooks run.
    pub(in crate::install) only_in: Option<String>,
    /// Whether they are for every repository instead.
    pub(in crate::install) is_global: bool,
    pub(in crate::install) form: Form,
}

impl Hooks {
    /// Codex withdraws its trust when a command changes, and later releases find ours by its form: keep it as it is.
    fn command(&self) -> String {
        let binary = quote(&self.binary);
        format!("{BEGINNING}{binary}{} || exec {binary}{}", self.scope(), self.ending())
    }

    /// The hooks whose command this is, to the letter.
    pub(in crate::install) fn behind(command: &str, client: &'static str) -> Option<Self> {
        let words = unquote(command);
        let form = if client == "cursor" { Form::Cursor } else { Form::Claude };
        let only_in = words.get(1).filter(|_| command.contains(" -ef '")).cloned();
        let is_global = command.contains(&format!("' hook {client} --global"));
        let hooks = Self { client, events: &[], binary: words.first()?.clone(), only_in, is_global, form };
        (hooks.command() == command).then_some(hooks)
    }

    fn scope(&self) -> String {
        self.only_in.as_ref().map(|git_dir| format!("{}{}", self.scope_test(), quote(git_dir))).unwrap_or_default()
    }

    pub(super) fn ending(&self) -> String {
        let flag = if self.is_global { " --global" } else { "" };
        format!(" hook {}{flag}{}", self.client, if self.form == Form::Cursor { "; echo '{}'" } else { "" })
    }

    fn scope_test(&self) -> &'static str {
        if self.form == Form::Cursor { CURSOR_SCOPE } else { SCOPE }
    }

    fn has_groups(&self) -> bool {
        matches!(self.form, Form::Claude | Form::Gemini)
    }

    /// Whether this is our handler, wherever the binary was when it was written.
    fn is_ours(&self, handler: &CstNode) -> bool {
        let command = handler.as_object().and_then(|handler| json::string(&handler.get("command")?.value()?));
        command.is_some_and(|command| {
            command.starts_with(BEGINNING)
                && command.ends_with(&self.ending())
                && command.contains(&format!("'{} || exec '", self.scope()))
                && command.contains(self.scope_test()) == self.only_in.is_some()
        })
    }

    fn is_our_group(&self, group: &CstNode) -> bool {
        if !self.has_groups() {
            return self.is_ours(group);
        }
        let handlers = group.as_object().and_then(|group| group.array_value("hooks")).map(|list| list.elements());
        handlers.is_some_and(|handlers| !handlers.is_empty() && handlers.iter().all(|handler| self.is_ours(handler)))
    }

    fn group(&self, event: &Event) -> CstInputValue {
        let timeout = match self.form {
            Form::Gemini => ("timeout", (event.timeout_seconds * 1000).into()),
            Form::Copilot => ("timeoutSec", event.timeout_seconds.into()),
            Form::Claude | Form::Cursor => ("timeout", event.timeout_seconds.into()),
        };
        let mut handler = vec![("type", "command".into()), ("command", self.command().into()), timeout];
        handler.extend(event.rewakes.then(|| ("asyncRewake", true.into())));
        let object = |fields: Vec<(&str, CstInputValue)>| {
            CstInputValue::Object(fields.into_iter().map(|(name, value)| (name.to_owned(), value)).collect())
        };
        let fields = if self.has_groups() { vec![("hooks", vec![object(handler)].into())] } else { handler };
        object(event.tools.map(|tools| ("matcher", tools.into())).into_iter().chain(fields).collect())
    }

    fn is_current(&self, group: &CstObject, event: &Event) -> bool {
        let current = CstRootNode::parse("", &Default::default()).expect("an empty text parses");
        current.set_value(self.group(event));
        group.to_serde_value() == current.to_serde_value()
    }

    pub(super) fn add(&self, text: &str) -> Edited {
        json::edit(text, |settings| {
            if !self.has_groups() && settings.get("version").is_none() {
                settings.append("version", 1.into());
            }
            let mut kept = Vec::new();
            for event in self.events {
                let groups = json::list_or_create(settings, &["hooks", event.name])?;
                // Codex trusts a hook by its position, so ours is updated in place and the user's do not move.
                let existing = groups.elements();
                let position = existing.iter().position(|group| self.is_our_group(group)).unwrap_or(existing.len());
                match existing.get(position).and_then(CstNode::as_object) {
                    Some(group) if self.is_current(&group, event) => {}
                    Some(group) => _ = group.replace_with(self.group(event)),
                    None => _ = groups.append(self.group(event)),
                }
                kept.push((event.name, position));
            }
            self.remove_except(settings, &kept);
            Ok(())
        })
    }

    pub(super) fn remove(&self, text: &str) -> Edited {
        json::edit(text, |settings| {
            let had_hooks = settings.get("hooks").is_some();
            self.remove_except(settings, &[]);
            if had_hooks && !self.has_groups() && settings.properties().len() == 1 {
                settings.get("version").into_iter().for_each(CstObjectProp::remove);
            }
            Ok(())
        })
    }

    /// Removes our handlers but for the groups in `kept`, which are given by event and position.
    fn remove_except(&self, settings: &CstObject, kept: &[(&str, usize)]) {
        let events = settings.object_value("hooks").map(|hooks| hooks.properties()).unwrap_or_default();
        for name in events.iter().filter_map(|event| event.decoded_name()).collect::<Vec<_>>() {
            json::remove_from_list(settings, &["hooks", &name], &|group| {
                let is_kept = group.element_index().is_some_and(|position| kept.contains(&(&name, position)));
                let Some(object) = group.as_object().filter(|_| !is_kept) else { return false };
                let wholly_ours = self.is_our_group(group);
                if !wholly_ours {
                    // The user may have put a handler of their own beside ours.
                    json::remove_from_list(&object, &["hooks"], &|handler| self.is_ours(handler));
                }
                wholly_ours
            });
        }
    }
}

pub(in crate::install) fn quote(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// The words of a command that [`quote`] has written.
pub(crate) fn unquote(command: &str) -> Vec<String> {
    command.replace(r"'\''", "\0").split('\'').skip(1).step_by(2).map(|word| word.replace('\0', "'")).collect()
}
