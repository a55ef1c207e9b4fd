//! The store in Codex's `sandbox_workspace_write.writable_roots`.

use toml_edit::{Array, DocumentMut, Item, RawString, Value};

use super::{Edited, is_former_store};

const TABLE: &str = "sandbox_workspace_write";
const ROOTS: &str = "writable_roots";

/// What the user has set in one `config.toml` that bears on where the grant can go.
pub(in crate::install) struct CodexSandbox {
    pub(in crate::install) has_own_roots: bool,
    pub(in crate::install) uses_permission_profile: bool,
}

impl CodexSandbox {
    pub(in crate::install) fn read(text: &str, store: &str) -> Result<Self, String> {
        let config = parse(&remove(text, store)?)?;
        Ok(Self {
            has_own_roots: config.get(TABLE).and_then(|table| table.get(ROOTS)).is_some(),
            uses_permission_profile: config.contains_key("default_permissions"),
        })
    }
}

pub(super) fn add(text: &str, store: &str) -> Edited {
    let text = remove_where(text, |root| root != store && is_former_store(root))?;
    let mut config = parse(&text)?;
    let table = config.entry(TABLE).or_insert_with(toml_edit::table);
    let table = table.as_table_like_mut().ok_or(format!("{TABLE} is not a table"))?;
    let roots = table.entry(ROOTS).or_insert(Item::Value(Array::new().into()));
    let roots = roots.as_array_mut().ok_or(format!("{ROOTS} is not a list"))?;
    if roots.iter().any(|root| root.as_str() == Some(store)) {
        return Ok(text);
    }
    // In a list of one value to a line ours goes first, where it cannot part a value from the comment after it.
    let first_prefix = roots.get(0).map(|first| prefix(first).to_owned());
    let own_line = first_prefix.as_deref().and_then(|prefix| prefix.rfind('\n').map(|at| &prefix[at..]));
    match (own_line, &first_prefix) {
        (Some(indent), _) => roots.insert_formatted(0, Value::from(store).decorated(indent, "")),
        (None, Some(_)) => roots.push_formatted(Value::from(store).decorated(" ", "")),
        (None, None) => roots.push(store),
    }
    Ok(config.to_string())
}

pub(super) fn remove(text: &str, store: &str) -> Edited {
    remove_where(text, |root| root == store || is_former_store(root))
}

fn remove_where(text: &str, matches: impl Fn(&str) -> bool) -> Edited {
    let mut config = parse(text)?;
    let Some(table) = config.get_mut(TABLE).and_then(Item::as_table_like_mut) else { return Ok(text.to_owned()) };
    let Some(roots) = table.get_mut(ROOTS).and_then(Item::as_array_mut) else { return Ok(text.to_owned()) };
    let count = roots.len();
    roots.retain(|root| !root.as_str().is_some_and(&matches));
    if roots.len() == count {
        return Ok(text.to_owned());
    }
    if roots.is_empty() {
        table.remove(ROOTS);
    }
    if table.is_empty() {
        config.remove(TABLE);
    }
    let edited = config.to_string();
    // toml_edit drops the comments around whatever is removed. Ours has none unless the user wrote them.
    let comments = lost_comments(text, &edited);
    Ok(edited + &comments)
}

/// The comments of `before` that `after` lacks, one to a line.
pub(super) fn lost_comments(before: &str, after: &str) -> String {
    let tokens = toml_parser::Source::new(before).lex();
    let comments = tokens.filter(|token| token.kind() == toml_parser::lexer::TokenKind::Comment);
    let comments = comments.map(|comment| &before[comment.span().start()..comment.span().end()]);
    comments.filter(|comment| !after.contains(comment)).map(|comment| format!("{comment}\n")).collect()
}

fn prefix(value: &Value) -> &str {
    value.decor().prefix().and_then(RawString::as_str).unwrap_or_default()
}

pub(super) fn parse(text: &str) -> Result<DocumentMut, String> {
    // The full message quotes the line, which may hold a secret.
    text.parse().map_err(|error: toml_edit::TomlError| {
        let line = error.span().map_or(1, |span| text[..span.start].matches('\n').count() + 1);
        format!("{} on line {line}", error.message())
    })
}
