//! Whether a sed, awk or Perl script does no more than turn input into output. In doubt, the answer is no.

/// More `print` statements than this are not examined.
const AWK_PRINTS: usize = 64;

/// What follows the next unescaped `delimiter`. In a POSIX pattern, one within brackets does not count.
fn skip_delimited(text: &str, delimiter: char, has_brackets: bool) -> Option<&str> {
    let mut chars = text.chars();
    loop {
        match chars.next()? {
            c if c == delimiter => return Some(chars.as_str()),
            '\\' => drop(chars.next()),
            '[' if has_brackets => {
                let class = chars.as_str().strip_prefix('^').unwrap_or(chars.as_str());
                chars = class.strip_prefix(']').unwrap_or(class).split_once(']')?.1.chars();
            }
            _ => {}
        }
    }
}

/// What follows the pattern and the replacement of `s/a/b/`, given what follows the `s`.
fn skip_substitution(text: &str, has_brackets: bool) -> Option<&str> {
    let delimiter = text.chars().next().filter(|&c| !c.is_alphanumeric() && !" \n\\([{<".contains(c))?;
    skip_delimited(skip_delimited(&text[delimiter.len_utf8()..], delimiter, has_brackets)?, delimiter, false)
}

/// No `w` or `e` command or flag.
pub(super) fn sed_is_pure(script: &str) -> bool {
    let mut rest = script;
    loop {
        // Separators, numeric addresses, flags, and commands that take no argument.
        rest = rest.trim_start_matches(|c: char| c.is_ascii_digit() || " \t\n;,$!~+{}=IMdDgGhHlnNpPqQxzF".contains(c));
        let mut chars = rest.chars();
        let after = match chars.next() {
            None => return true,
            Some('/') => skip_delimited(chars.as_str(), '/', true),
            Some('\\') => chars.next().and_then(|delimiter| skip_delimited(chars.as_str(), delimiter, true)),
            Some('s') => skip_substitution(chars.as_str(), true)
                .map(|flags| flags.trim_start_matches(|c: char| c.is_ascii_digit() || "gpiImM \t".contains(c))),
            Some('y') => skip_substitution(chars.as_str(), false),
            Some('a' | 'i' | 'c') => Some(skip_delimited(chars.as_str(), '\n', false).unwrap_or_default()),
            Some('#' | 'r' | 'R') => Some(rest.trim_start_matches(|c| c != '\n')),
            Some(':' | 'b' | 't' | 'T') => {
                Some(chars.as_str().trim_start().trim_start_matches(|c| !"; \n}".contains(c)))
            }
            Some(_) => None,
        };
        let Some(after) = after else { return false };
        rest = after;
    }
}

/// No `system`, pipe or redirected `print`.
pub(super) fn awk_is_pure(program: &str) -> bool {
    let runs = ["system", "@load", "@include"].iter().any(|word| program.contains(word))
        || (program.contains("getline") && program.contains('|'));
    let mut prints = program.match_indices("print").enumerate();
    !runs && prints.all(|(count, (at, _))| count < AWK_PRINTS && !is_redirected(&program[at..]))
}

fn is_redirected(statement: &str) -> bool {
    let mut chars = statement.chars();
    let mut open = 0_usize;
    while let Some(c) = chars.next() {
        match c {
            '"' => chars = skip_delimited(chars.as_str(), '"', false).unwrap_or_default().chars(),
            '(' => open += 1,
            ')' => open = open.saturating_sub(1),
            '>' | '|' if open == 0 => return true,
            // Division or a pattern: there is no telling where the statement ends.
            '/' => return chars.as_str().contains(['>', '|']),
            ';' | '}' => break,
            _ => {}
        }
    }
    false
}

/// Nothing but substitutions that run no code.
pub(super) fn perl_is_pure(script: &str) -> bool {
    if ["@{", "${\\", "(?{", "(??{"].iter().any(|code| script.contains(code)) {
        return false;
    }
    let mut rest = script.trim_start();
    while !rest.is_empty() {
        let Some(flags) = rest.strip_prefix('s').and_then(|rest| skip_substitution(rest, false)) else { return false };
        rest = flags.trim_start_matches(['g', 'i', 'm', 's', 'x']).trim_start_matches([';', ' ', '\n']);
    }
    true
}
