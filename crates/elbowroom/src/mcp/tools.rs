//! The tools. Their list is paid for in every conversation, so descriptions say only what names do not.

use elbowroom_engine::Result;
use rmcp::model::{CallToolResult, ToolAnnotations};

use super::arguments::Shape::{Flag, Number, OneOf, Required, Text, Texts};
use super::arguments::{self, Arguments, Parameters};
use super::call::Call;
use super::{handlers, memory};

pub(super) struct Tool {
    pub(super) name: &'static str,
    title: Option<&'static str>,
    about: &'static str,
    effect: Effect,
    pub(super) parameters: Parameters,
    pub(super) run: fn(&Call, &Arguments) -> Result<CallToolResult>,
}

enum Effect {
    Reads,
    /// It writes only to the store, so clients may call it without asking.
    Records,
    WritesFiles,
}

pub(super) const ALL: &[Tool] = &[
    Tool {
        name: "status",
        title: None,
        about: "Who is here, what they hold, what awaits the human, and your news. intent tells others what you are doing.",
        effect: Effect::Records,
        parameters: &[("intent", Text)],
        run: handlers::status,
    },
    Tool {
        name: "check",
        title: None,
        about: "Who else is on these paths or globs.",
        effect: Effect::Reads,
        parameters: &[("paths", Texts)],
        run: handlers::check,
    },
    Tool {
        name: "claim",
        title: Some("Claim an item"),
        about: "Claim an item (key, or next ready one), paths (globs, shared), a file, a resource (from: lowest free \
                number; once: never reused; team: across machines) or the repo. release gives it up; alone, all. force takes another's claim.",
        effect: Effect::Records,
        parameters: &[
            ("key", Text),
            ("next", Flag),
            ("list", Text),
            ("paths", Texts),
            ("file", Text),
            ("resource", Text),
            ("from", Number),
            ("once", Flag),
            ("team", Flag),
            ("repo", Flag),
            ("reason", Text),
            ("ttl", Text),
            ("force", Flag),
            ("release", Flag),
        ],
        run: handlers::claim,
    },
    Tool {
        name: "list",
        title: None,
        about: "List or search the board's items; with key, show one in full.",
        effect: Effect::Reads,
        parameters: &[
            (
                "status",
                OneOf(&[
                    "open", "ready", "claimed", "blocked", "human", "parked", "assumed", "done", "archived", "all",
                ]),
            ),
            ("find", Text),
            ("list", Text),
            ("key", Text),
        ],
        run: handlers::list,
    },
    Tool {
        name: "add",
        title: None,
        about: "Add a task, or a question or request for the human. after and blocks take keys. Priority 0 is first.",
        effect: Effect::Records,
        parameters: &[
            ("title", Required),
            ("body", Text),
            ("key", Text),
            ("kind", OneOf(&["task", "question", "request"])),
            ("for", Text),
            ("after", Texts),
            ("blocks", Texts),
            ("paths", Texts),
            ("list", Text),
            ("priority", Number),
            ("parent", Text),
        ],
        run: handlers::add,
    },
    Tool {
        name: "edit",
        title: None,
        about: "Change an item or add a note. action fail records a failed attempt and gives it up.",
        effect: Effect::Records,
        parameters: &[
            ("key", Required),
            ("note", Text),
            ("action", OneOf(&["fail", "reopen", "archive"])),
            ("title", Text),
            ("body", Text),
            ("for", Text),
            ("after", Texts),
            ("not_after", Texts),
            ("paths", Texts),
            ("list", Text),
            ("priority", Number),
            ("parent", Text),
            ("revision", Number),
        ],
        run: handlers::edit,
    },
    Tool {
        name: "tick",
        title: None,
        about: "Mark an item done.",
        effect: Effect::Records,
        parameters: &[("key", Required), ("note", Text), ("if_held", Flag)],
        run: handlers::tick,
    },
    Tool {
        name: "assume",
        title: None,
        about: "Answer a question provisionally, to unblock work.",
        effect: Effect::Records,
        parameters: &[("key", Required), ("answer", Required)],
        run: handlers::assume,
    },
    Tool {
        name: "message",
        title: None,
        about: "Write to a session, agent, item's holder, path, human or all. With no arguments, see what has arrived.",
        effect: Effect::Records,
        parameters: &[("to", Text), ("text", Text)],
        run: handlers::message,
    },
    Tool {
        name: "changes",
        title: None,
        about: "Uncommitted and lost work, by author.",
        effect: Effect::Reads,
        parameters: &[("paths", Texts), ("mine", Flag), ("lost", Flag), ("diff", Flag)],
        run: handlers::changes,
    },
    Tool {
        name: "restore",
        title: None,
        about: "Merge lost work back: by paths, change id, or all yours (lost). print only shows it.",
        effect: Effect::WritesFiles,
        parameters: &[("paths", Texts), ("id", Number), ("lost", Flag), ("print", Flag)],
        run: handlers::restore,
    },
    Tool {
        name: "fact",
        title: None,
        about: "Lasting facts about the repo. text adds one; id updates it, forgets it (give why) or undoes. Else lists.",
        effect: Effect::Records,
        parameters: &[
            ("text", Text),
            ("path", Text),
            ("tags", Texts),
            ("pin", Flag),
            ("id", Text),
            ("forget", Text),
            ("undo", Flag),
            ("find", Text),
        ],
        run: memory::fact,
    },
    Tool {
        name: "pad",
        title: None,
        about: "Shared Markdown notes. replace (all, or a section) needs the revision read. use shows peers your pad.",
        effect: Effect::Records,
        parameters: &[
            ("action", OneOf(memory::PAD_ACTIONS)),
            ("id", Text),
            ("title", Text),
            ("text", Text),
            ("section", Text),
            ("tail", Number),
            ("revision", Number),
            ("find", Text),
        ],
        run: memory::pad,
    },
];

impl Tool {
    pub(super) fn is_harmless(&self) -> bool {
        matches!(self.effect, Effect::Reads | Effect::Records)
    }

    pub(super) fn needs_checkout(&self) -> bool {
        ["changes", "restore"].contains(&self.name)
    }

    pub(super) fn describe(&self) -> rmcp::model::Tool {
        let hints = ToolAnnotations::new().open_world(false);
        let hints = match self.effect {
            Effect::Reads => hints.read_only(true),
            Effect::Records => hints.destructive(false),
            Effect::WritesFiles => hints.destructive(true),
        };
        let mut tool = rmcp::model::Tool::new(self.name, self.about, arguments::schema(self.parameters));
        tool.title = self.title.map(str::to_owned);
        tool.annotate(hints)
    }
}
