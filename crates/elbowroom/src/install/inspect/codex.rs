//! How Codex finds hooks, and whether it has been told to trust them.

use ring::digest::{SHA256, digest};
use serde_json::json;
use toml_edit::{DocumentMut, Item};

use super::settings::Handler;
use super::{Obstacle, Start, Wiring};
use crate::install::client::codex::main_checkout;

const HOOKS: &str = ".codex/hooks.json";
const TRUST: &str = "Start `codex` here, and trust the folder and the hooks when it asks, or under /hooks.";

pub(super) fn wiring(start: &Start) -> Wiring {
    let (mut wiring, main) = (Wiring::default(), main_checkout(start.site).unwrap_or(start.root));
    let (project, user_config) = (main.join(HOOKS), start.user_file("config.toml"));
    // Codex's sandbox shows an empty folder where there is none.
    let may_be_sandboxed = crate::environment::variable("CODEX_THREAD_ID").is_some();
    let names = start.root.join(".codex").read_dir();
    let has_folder = names.is_ok_and(|mut names| !may_be_sandboxed || names.next().is_some());
    for file in has_folder.then(|| project.clone()).into_iter().chain([start.user_file("hooks.json")]) {
        wiring.load(start, &file);
    }
    wiring.forgive_ignored_files();
    if wiring.handlers.is_empty() {
        return wiring;
    }
    let Ok(config) = wiring.read(&user_config).parse::<DocumentMut>() else {
        let why = format!("Codex cannot parse {}.", user_config.display());
        return Wiring { obstacle: Some(Obstacle::new(why, "Mend its TOML.")), ..wiring };
    };
    let setting = |keys: &[&str]| keys.iter().try_fold(config.as_item(), |table, key| table.get(key));
    let trust_in = |folder: &std::path::Path| setting(&["projects", folder.to_str()?, "trust_level"])?.as_str();
    let is_folder_trusted = [start.dir, start.root, main].into_iter().find_map(trust_in) == Some("trusted");
    let why_skipped = |handler: &Handler| {
        let state = |field| setting(&["hooks", "state", &key(handler), field]);
        match state("trusted_hash").and_then(Item::as_str) {
            _ if handler.file == project && !is_folder_trusted => Some("it has not been told to trust this folder"),
            _ if state("enabled").and_then(Item::as_bool) == Some(false) => Some("they are switched off"),
            None => Some("it has not been told to trust them"),
            Some(trusted) => (trusted != hash(handler)).then_some("they have changed since it trusted them"),
        }
    };
    let works = |handler: &Handler| why_skipped(handler).is_none() && !handler.has_lost_its_binary();
    let serves = |event: &str| wiring.handlers.iter().any(|other| other.event == event && works(other));
    let skipped = wiring.handlers.iter().filter(|handler| !serves(&handler.event)).find_map(why_skipped);
    wiring.obstacle = match setting(&["features", "hooks"]).and_then(Item::as_bool) {
        Some(false) => Some(Obstacle::switch(&user_config, "sets features.hooks to false")),
        _ => skipped.map(|why| Obstacle::new(format!("Codex skips the hooks: {why}."), TRUST)),
    }
    .map(Obstacle::surmountable);
    wiring
}

fn key(handler: &Handler) -> String {
    let (group, index) = handler.position;
    format!("{}:{}:{group}:{index}", handler.file.display(), snake_case(&handler.event))
}

/// What Codex records on trusting a hook: a hash of its definition with the defaults filled in and the keys in order.
fn hash(handler: &Handler) -> String {
    let timeout = handler.timeout.as_u64().unwrap_or(600);
    let hook = json!({"async": false, "command": handler.command, "timeout": timeout, "type": "command"});
    let mut definition = json!({"event_name": snake_case(&handler.event), "hooks": [hook]});
    if !handler.matcher.is_null() {
        definition["matcher"] = handler.matcher.clone();
    }
    let sum = digest(&SHA256, definition.to_string().as_bytes());
    format!("sha256:{}", sum.as_ref().iter().map(|byte| format!("{byte:02x}")).collect::<String>())
}

fn snake_case(event: &str) -> String {
    let spelled = |c: char| if c.is_uppercase() { format!("_{}", c.to_lowercase()) } else { c.to_string() };
    event.chars().map(spelled).collect::<String>().trim_start_matches('_').to_owned()
}
