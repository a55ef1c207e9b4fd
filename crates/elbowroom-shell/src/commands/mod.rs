//! The table of commands. One that is not here is opaque.

mod builtins;
mod editors;
mod files;
mod find;
mod printers;
mod readers;
mod scripts;
mod tools;
mod wrappers;

pub(crate) use builtins::{is_declaration, unary_test};
pub(crate) use files::{move_path, transfers};
pub(crate) use printers::line;

use crate::limits::cost;
use crate::options::Options;
use crate::shell::{Exit, Outcome, Shell};
use crate::text::Text;

pub(crate) type Handler = fn(&mut Shell, &Options) -> Outcome;

/// How to judge a command or a git subcommand. The strings list its options: see [`crate::options`].
#[derive(Clone, Copy)]
pub(crate) enum Rule {
    /// Changes nothing, whatever its arguments.
    Inert,
    /// Changes something other than files, whatever its arguments.
    SideEffect,
    Opaque,
    /// Harmless but for its risky options. Only those, and options that the handler cares about, need be listed.
    Reader(&'static str, Handler),
    /// Understood only if all of its options are.
    Writer(&'static str, Handler),
    /// Like a writer, but its options end at the first operand.
    Wrapper(&'static str, Handler),
    /// Has a syntax of its own.
    Custom(fn(&mut Shell, &[Text]) -> Outcome),
}

/// A `match` rather than a map, so that nothing is built or relocated when a process starts.
fn rule(name: &str) -> Rule {
    use Rule::{Custom, Inert, Opaque, Reader, SideEffect, Wrapper, Writer};
    match name {
        "cat" => Custom(readers::cat),
        "head" | "tail" => Reader("n|lines= c|bytes= s|sleep-interval= pid=", readers::show),
        "nl" => Reader("b= d= f= h= i= l= n= s= v= w=", readers::show),
        "tac" | "more" => Reader("", readers::show),
        "less" => Reader("o|log-file=! O|LOG-FILE=! k|lesskey-file=!", readers::less),
        "bat" | "batcat" => Reader("l|language= r|line-range= H|highlight-line= style= pager=!", readers::bat),
        "grep" => Reader(readers::GREP, readers::grep),
        "egrep" | "fgrep" => Reader("", readers::compare),
        "rg" => Reader(readers::RIPGREP, readers::search),
        "ag" | "ack" => Reader("pager=!", readers::inspect),
        "fd" | "fdfind" => Reader("x|exec! X|exec-batch! e|extension= t|type= E|exclude=", readers::names),
        "ls" => Custom(readers::ls),
        "tree" => Reader("o=! R! L= I= P=", readers::inspect),
        "sort" => Reader("o|output= compress-program=! k|key= t|field-separator= S= T=", readers::sort),
        "uniq" => Reader("f|skip-fields= s|skip-chars= w|check-chars=", readers::filter_to_second),
        "xxd" => Reader("c= g= l= o= s=", readers::filter_to_second),
        "base64" => Reader("o|output=!", readers::inspect),
        "yq" => Reader("i|inplace|in-place! s|split-exp=! o= p=", readers::inspect),
        "file" => Reader("C|compile!", readers::inspect),
        "date" => Reader("s|set=! d|date= r|reference= I|iso-8601?", readers::inspect),
        "diff" | "cmp" => Reader("", readers::compare),
        "jq" | "cut" | "tr" | "column" | "paste" | "fold" | "fmt" | "expand" | "unexpand" | "rev" | "comm" | "join"
        | "od" | "hexdump" | "strings" | "zcat" => Reader("", readers::inspect),
        "wc" | "seq" | "realpath" | "readlink" | "which" | "nproc" | "whoami" => Reader("", readers::names),
        "stat" | "du" | "df" | "md5sum" | "sha1sum" | "sha256sum" | "sha512sum" | "shasum" | "cksum" | "type"
        | "id" | "uname" | "printenv" | "ps" | "pgrep" | "lsof" | "free" | "uptime" | "sleep" | "wait" | "jobs"
        | "dirs" | "yes" | "expr" | "tput" | "clear" | "whereis" | "locale" | "getconf" | "umask" | "ulimit" => Inert,
        "kill" | "pkill" | "killall" | "mktemp" | "rmdir" | "sync" | "disown" => SideEffect,

        "echo" => Custom(printers::echo),
        "printf" => Custom(printers::printf),
        "pwd" => Custom(|shell, _| printers::line(shell.variable("PWD"))),
        "dirname" => Custom(printers::dirname),
        "basename" => Custom(printers::basename),

        "sed" | "gsed" => Custom(editors::sed),
        "awk" | "gawk" | "mawk" => Wrapper("F|field-separator= v|assign= i|include= f|file=!", editors::awk),
        "perl" => Wrapper("p n a l w i? e= E= F? C? 0 1 2 3 4 5 6 7", editors::perl),
        "apply_patch" | "applypatch" => Custom(editors::apply_patch),
        "tee" => Writer("a|append i|ignore-interrupts p", editors::tee),
        "dd" => Custom(editors::dd),

        "rm" | "unlink" => Writer(files::RM, files::rm),
        "mv" => Writer(files::MV, files::mv),
        "cp" => Writer(files::CP, files::cp),
        "ln" => Writer(files::LN, files::ln),
        "mkdir" => Writer("p|parents v|verbose m|mode=", files::mkdir),
        "touch" => Writer("a m f h c|no-create d|date= r|reference= t=", files::touch),
        "truncate" => Writer("s|size= r|reference= c|no-create o", files::truncate),
        "chmod" => Custom(files::chmod),
        "find" => Custom(find::find),

        "true" | ":" => Custom(|_, _| Outcome::silent(Exit::Success)),
        "false" => Custom(|_, _| Outcome::failed()),
        "test" | "[" => Custom(builtins::test),
        "cd" => Wrapper("L P e", builtins::cd),
        "pushd" => Wrapper("", builtins::pushd),
        "popd" => Wrapper("", builtins::popd),
        "export" => Reader("", builtins::export),
        "local" => Wrapper("a r x", builtins::local),
        "declare" | "typeset" | "readonly" => Wrapper("a r x p", builtins::local),
        "unset" => Wrapper("v", builtins::unset),
        "read" => Wrapper("r s d= p= t= u= n= a=", builtins::read),
        "shift" => Custom(builtins::shift),
        "set" => Custom(builtins::set),
        "shopt" => Wrapper("s u q", builtins::shopt),
        "exit" => Custom(builtins::exit),
        "return" => Custom(builtins::leave_function),
        "break" => Custom(builtins::leave_loop),
        "continue" => Custom(builtins::next_round),

        "env" => Wrapper("i|ignore-environment 0|null u|unset= C|chdir=", wrappers::env),
        "sudo" | "doas" => Wrapper("n E H S k u|user= g|group= D|chdir=", wrappers::env),
        "command" => Wrapper("p v~ V~", wrappers::builtin),
        "builtin" => Wrapper("", wrappers::builtin),
        "exec" => Wrapper("c l a=", wrappers::exec),
        "time" => Wrapper("p|portability v|verbose l f|format=", wrappers::transparent),
        "nice" => Wrapper("n|adjustment= 0 1 2 3 4 5 6 7 8 9", wrappers::transparent),
        "nohup" | "setsid" => Wrapper("", wrappers::transparent),
        "stdbuf" => Wrapper("i= o= e=", wrappers::transparent),
        "timeout" | "gtimeout" => Wrapper("k|kill-after= s|signal= v foreground preserve-status", wrappers::timeout),
        "xargs" => Wrapper(wrappers::XARGS, wrappers::xargs),
        "bash" | "sh" | "zsh" | "dash" => Wrapper("c e s u x v l|login o= noprofile norc n~", wrappers::shell),
        "eval" => Custom(wrappers::eval),

        "git" => Custom(crate::git::git),
        "elbow" => Custom(tools::elbow),
        "gh" => Custom(tools::gh),
        "node" | "npm" | "pnpm" | "yarn" | "bun" | "deno" | "python" | "python3" | "pip" | "uv" | "cargo" | "rustc"
        | "go" | "java" | "ruby" | "gcc" | "clang" | "make" | "docker" => Custom(tools::version_only),
        _ => Opaque,
    }
}

/// Runs a builtin or a program.
pub(crate) fn run(shell: &mut Shell, words: &[Text]) -> Outcome {
    let [name, args @ ..] = words else { return Outcome::silent(Exit::Success) };
    let Some(name) = name.known() else { return shell.opaque() };
    let name = match name.rsplit_once('/') {
        Some(("/bin" | "/usr/bin" | "/usr/local/bin" | "/opt/homebrew/bin", name)) => name,
        _ => name,
    };
    rule(name).run(shell, args)
}

impl Rule {
    pub(crate) fn run(self, shell: &mut Shell, args: &[Text]) -> Outcome {
        if !shell.spend(args.iter().map(|arg| cost::WORD + arg.len()).sum()) {
            return shell.opaque();
        }
        shell.deeper(|shell| {
            let budget = &shell.disk.budget;
            let (options, handler) = match self {
                Self::Inert => return Outcome::done(),
                Self::SideEffect => return shell.side_effect(),
                Self::Opaque => return shell.opaque(),
                Self::Custom(run) => return run(shell, args),
                Self::Reader(spec, handler) => {
                    // With an incomplete table, `--help` may be some option's value, so it excuses nothing.
                    let options = Options::parse(spec, args, budget);
                    let is_risky = options.risky || (options.may_have_more && spec.contains('!'));
                    return if is_risky { shell.opaque() } else { handler(shell, &options) };
                }
                Self::Writer(spec, handler) => (Options::parse(spec, args, budget), handler),
                Self::Wrapper(spec, handler) => (Options::parse_leading(spec, args, budget), handler),
            };
            if options.idle && !options.unrecognised {
                return Outcome::done();
            }
            if options.unrecognised || options.risky {
                return shell.opaque();
            }
            shell.opaque_if(options.may_have_more && matches!(self, Self::Writer(..)));
            handler(shell, &options)
        })
    }
}

/// The leading words for as long as they are known, for matching on subcommands.
pub(crate) fn known_prefix(words: &[Text]) -> Vec<&str> {
    words.iter().map_while(Text::known).collect()
}
