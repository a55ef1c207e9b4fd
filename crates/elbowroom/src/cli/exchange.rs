use elbowroom_engine::team::Exchange;
use elbowroom_engine::{Error, Result};

use super::{Context, Exit};

/// What a hook starts to talk to the team's server, so that it need not wait itself
#[derive(clap::Args)]
pub(super) struct Args {
    request: String,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let exchange: Exchange =
            serde_json::from_str(&self.request).map_err(|error| Error::bad_input(error.to_string()))?;
        context.run(exchange).map(|()| Exit::Done)
    }
}
