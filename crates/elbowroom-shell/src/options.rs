//! The one option parser, in the manner of `getopt_long` and of git.
//!
//! A command's options are given as words such as `f|force`, whose last name is the one to ask for. A word may end
//! in these marks:
//!
//! | Mark | The option |
//! |---|---|
//! | `=` | takes a value |
//! | `?` | may have a value attached |
//! | `!` | writes or runs something that cannot be foreseen |
//! | `~` | makes the command do nothing, like `--help` |

use crate::limits::Budget;
use crate::text::Text;

const MARKS: [char; 4] = ['=', '?', '!', '~'];
const LONGEST_BUNDLE: usize = 32;

#[derive(Debug, Default)]
pub(crate) struct Options {
    spec: &'static str,
    found: Vec<(&'static str, Option<Text>)>,
    pub(crate) operands: Vec<Text>,
    /// How many operands came before `--`, if it was there.
    pub(crate) before_dashes: Option<usize>,
    /// Some option is not in the table, is ambiguous, or lacks its value.
    pub(crate) unrecognised: bool,
    /// Some word that is not known could turn out to be an option.
    pub(crate) may_have_more: bool,
    pub(crate) risky: bool,
    pub(crate) idle: bool,
}

#[derive(Clone, Copy)]
struct Entry(&'static str);

impl Entry {
    fn names(self) -> impl DoubleEndedIterator<Item = &'static str> {
        self.0.trim_end_matches(MARKS).split('|')
    }

    fn name(self) -> &'static str {
        self.names().next_back().unwrap_or_default()
    }

    fn marked(self, mark: char) -> bool {
        self.0.contains(mark)
    }
}

impl Options {
    /// Options may come before or after operands.
    pub(crate) fn parse(spec: &'static str, args: &[Text], budget: &Budget) -> Self {
        Self::read(spec, args, false, budget)
    }

    /// The first operand ends the options, as for a command that runs another.
    pub(crate) fn parse_leading(spec: &'static str, args: &[Text], budget: &Budget) -> Self {
        Self::read(spec, args, true, budget)
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.count(name) > 0
    }

    pub(crate) fn has_any(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.has(name))
    }

    pub(crate) fn count(&self, name: &str) -> usize {
        self.named(name).count()
    }

    /// The last value given.
    pub(crate) fn value(&self, name: &str) -> Option<&Text> {
        self.values(name).last()
    }

    pub(crate) fn values(&self, name: &str) -> impl Iterator<Item = &Text> {
        self.named(name).filter_map(Option::as_ref)
    }

    fn named(&self, name: &str) -> impl Iterator<Item = &Option<Text>> {
        debug_assert!(self.entries().any(|entry| entry.name() == name), "{name} is not in {:?}", self.spec);
        self.found.iter().filter(move |(found, _)| *found == name).map(|(_, value)| value)
    }

    fn entries(&self) -> impl Iterator<Item = Entry> + use<> {
        self.spec.split_ascii_whitespace().chain(["help~", "version~"]).map(Entry)
    }

    fn read(spec: &'static str, args: &[Text], leading: bool, budget: &Budget) -> Self {
        let mut options = Self { spec, ..Self::default() };
        let mut args = args.iter();
        while let Some(arg) = args.next() {
            match arg.known() {
                Some("--") => {
                    options.before_dashes = Some(options.operands.len());
                    break;
                }
                Some(word) if word.starts_with('-') && !budget.spend(spec.len() * word.len().min(LONGEST_BUNDLE)) => {
                    options.risky = true;
                    break;
                }
                Some(word) if word.starts_with("--") => options.read_long(&word[2..], &mut args),
                Some(word) if word.starts_with('-') && word.len() > 1 => options.read_bundle(&word[1..], &mut args),
                _ => {
                    options.may_have_more |= *arg == Text::Unknown;
                    options.operands.push(arg.clone());
                    if leading {
                        break;
                    }
                }
            }
        }
        options.operands.extend(args.cloned());
        options
    }

    fn read_long(&mut self, word: &str, rest: &mut std::slice::Iter<Text>) {
        let (name, attached) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
        if let Some(entry) = self.long(name) {
            self.record(entry, attached, rest);
        } else if let Some(entry) = name.strip_prefix("no-").and_then(|name| self.long(name)) {
            self.found.retain(|(found, _)| *found != entry.name());
            self.idle &= !entry.marked('~');
        } else {
            self.unrecognised = true;
        }
    }

    /// The option with this name, or the only one that starts with it.
    fn long(&self, typed: &str) -> Option<Entry> {
        let with = |test: fn(&str, &str) -> bool| {
            self.entries().filter(move |entry| entry.names().any(|name| name.len() > 1 && test(name, typed)))
        };
        with(|name, typed| name == typed).next().or_else(|| {
            let mut candidates = with(|name, typed| name.starts_with(typed));
            // A table may be incomplete, so `--ver` is not taken for `--version`.
            candidates.next().filter(|only| candidates.next().is_none() && !matches!(only.name(), "help" | "version"))
        })
    }

    fn read_bundle(&mut self, bundle: &str, rest: &mut std::slice::Iter<Text>) {
        for (index, (start, flag)) in bundle.char_indices().enumerate() {
            if index == LONGEST_BUNDLE {
                (self.unrecognised, self.may_have_more) = (true, true);
                return;
            }
            let (flag, attached) = bundle[start..].split_at(flag.len_utf8());
            match self.entries().find(|entry| entry.names().any(|name| name == flag)) {
                Some(entry) if entry.marked('=') || entry.marked('?') => {
                    return self.record(entry, Some(attached).filter(|value| !value.is_empty()), rest);
                }
                Some(entry) => self.record(entry, None, rest),
                None => self.unrecognised = true,
            }
        }
    }

    fn record(&mut self, entry: Entry, attached: Option<&str>, rest: &mut std::slice::Iter<Text>) {
        let mut value = attached.map(Text::from);
        if entry.marked('=') && value.is_none() {
            value = rest.next().cloned();
            self.unrecognised |= value.is_none();
        }
        self.risky |= entry.marked('!');
        self.idle |= entry.marked('~');
        self.found.push((entry.name(), value));
    }
}
