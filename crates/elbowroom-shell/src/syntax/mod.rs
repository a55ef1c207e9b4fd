//! From text to a syntax tree.
//!
//! The grammar is `brush-parser`'s. It backtracks and recurses without bound, so that twenty-five nested `${` or
//! thirty `(` never finish, and it loses its way in a here document within `$(…)`, which is how agents write commit
//! messages. So [`lift`] first takes quotations, expansions and here documents out in one pass, and [`parse`] prices
//! the nesting that is left before the grammar sees it.

mod lift;

use std::rc::Rc;

use brush_parser::{ParserOptions, Token, ast};
pub(crate) use lift::lift;

use crate::limits::{self, Budget, cost};

/// In a skeleton, these enclose the number of a [`Piece`].
const PIECE_START: char = '\u{1}';
const PIECE_END: char = '\u{2}';

/// Brackets in one word, and tokens in `[[ … ]]`: the grammar recurses on each.
const BRACKETS: usize = 8;
const TEST_TOKENS: usize = 128;

/// What was lifted out of one place in a line.
pub(crate) type Piece = Rc<[Part]>;

#[derive(Debug, Clone)]
pub(crate) enum Part {
    /// Text whose wildcards are live.
    Bare(String),
    Quoted(String),
    /// `$name`, or `${name<operator><argument>}`.
    Variable {
        name: String,
        operator: &'static str,
        argument: Vec<Part>,
        quoted: bool,
    },
    Command {
        skeleton: String,
        quoted: bool,
    },
    Arithmetic(Vec<Part>),
    /// An expansion whose value is never worked out, with the parts inside it.
    Other(Vec<Part>),
}

/// The parts of one word of a skeleton.
pub(crate) fn parts(word: &str, pieces: &[Piece]) -> Vec<Piece> {
    let runs = word.split([PIECE_START, PIECE_END]).enumerate().filter(|(_, run)| !run.is_empty());
    runs.map(|(index, run)| match run.parse().ok().and_then(|number: usize| pieces.get(number)) {
        Some(piece) if index % 2 == 1 => piece.clone(),
        _ => Rc::from([Part::Bare(run.to_owned())]),
    })
    .collect()
}

/// `None` if the skeleton is not valid or is past a limit.
pub(crate) fn parse(skeleton: &str, budget: &Budget) -> Option<ast::Program> {
    let options = ParserOptions { enable_extended_globbing: false, ..ParserOptions::default() };
    let tokens = brush_parser::uncached_tokenize_str(skeleton, &options.tokenizer_options()).ok()?;
    if !budget.spend(price(&tokens)?.saturating_add(skeleton.len() * 20)) {
        return None;
    }
    brush_parser::parse_tokens(&tokens, &options).ok()
}

/// A bound on the grammar's work, which may double with each level of nesting.
fn price(tokens: &[Token]) -> Option<usize> {
    let mut closers: Vec<&str> = Vec::new();
    let (mut price, mut in_test, mut coprocesses) = (0_usize, 0, 0);
    let mut after_command = false;
    for token in tokens {
        let text = token.to_str();
        let closes = closers.last() == Some(&text) && (after_command || matches!(text, ")" | "]]"));
        match text {
            _ if closes => drop(closers.pop()),
            "(" => closers.push(")"),
            "{" => closers.push("}"),
            "[[" => closers.push("]]"),
            "if" => closers.push("fi"),
            "case" => closers.push("esac"),
            "for" | "while" | "until" => closers.push("done"),
            "coproc" => coprocesses += 1,
            _ => {}
        }
        after_command = closes || matches!(text, ";" | ";;" | "&" | "\n");
        in_test = if closers.contains(&"]]") { in_test + 1 } else { 0 };
        let brackets = text.matches('[').count();
        let depth = closers.len() + coprocesses;
        if depth > limits::NESTING || in_test > TEST_TOKENS || brackets > BRACKETS {
            return None;
        }
        price = price.saturating_add((cost::TOKEN + text.len() * 20).saturating_mul(1 << (depth + brackets)));
    }
    Some(price)
}
