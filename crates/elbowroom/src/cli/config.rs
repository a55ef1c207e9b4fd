use elbowroom_engine::Result;
use elbowroom_engine::config::{GetSetting, ListSettings, SetSetting};

use super::{Context, Exit};
use crate::render::Page;

/// Show or change this repository's settings
#[derive(clap::Args)]
pub(super) struct Args {
    /// The setting; all are listed without it
    key: Option<String>,
    /// Its new value
    #[arg(allow_negative_numbers = true)]
    value: Option<String>,
    /// Go back to the default
    #[arg(long, requires = "key", conflicts_with = "value")]
    unset: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        match (self.key, self.value) {
            (None, _) => context.report(&context.run(ListSettings)?, Page::settings),
            (Some(key), None) if !self.unset => context.report(&context.run(GetSetting { key })?, Page::setting_value),
            (Some(key), value) => context.report(&context.run(SetSetting { key, value })?, Page::setting_changed),
        }
    }
}
