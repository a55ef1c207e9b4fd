//! How opencode finds our plugin.

use super::settings::{Handler, Origin};
use super::{Start, Wiring};
use crate::install::client::opencode::PLUGIN;
use crate::install::entry::{Plugin, quote};

pub(super) fn wiring(start: &Start) -> Wiring {
    let mut wiring = Wiring::default();
    for file in [start.root.join(".opencode").join(PLUGIN), start.user_file(PLUGIN)] {
        if let Some(Plugin { binary, is_global }) = Plugin::behind(&wiring.read(&file)) {
            let (flag, origin) = if is_global { (" --global", Origin::Global) } else { ("", Origin::Project) };
            // What the plugin runs.
            let command = format!("exec {} hook opencode{flag}", quote(&binary));
            wiring.handlers.push(Handler::of_plugin(file, command, Some(binary.into()), origin));
        }
    }
    wiring
}
