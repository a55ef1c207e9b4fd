use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::Arc;

use elbowroom_engine::team::{Join, Membership};
use elbowroom_engine::{Error, Result};
use serde_json::json;

use super::{Context, Exit};
use crate::environment;
use crate::render::Page;
use crate::team::{Credentials, Http};

/// Share this clone's board with a team, through its server
///
/// The token comes from ELBOW_TOKEN, or is asked for. Joining again changes the address or the token.
#[derive(clap::Args)]
pub(super) struct Args {
    /// The server: https://…, or http:// on this machine
    url: String,
    /// Trust only these certificates, in PEM, for this server
    #[arg(long, value_name = "FILE")]
    ca: Option<PathBuf>,
    /// Say what would be shared, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let (engine, url) = (context.engine()?, Credentials::checked_url(&self.url)?);
        let authority = self.ca.map(|file| match std::fs::read_to_string(&file) {
            Ok(pem) if !Http::certificates(&pem).is_empty() => Ok(pem),
            Ok(_) => Err(Error::bad_input(format!("{} holds no certificate in PEM.", file.display()))),
            Err(error) => Err(Error::bad_input(format!("{} cannot be read: {error}.", file.display()))),
        });
        let (known_token, known_authority) = Credentials::known_for(&engine.workspace.store_dir, &url).unzip();
        let (authority, given) =
            (authority.transpose()?.or(known_authority.flatten()), environment::variable("ELBOW_TOKEN"));
        // Whoever is asked for a token can still say no.
        let is_asked = given.is_none() && std::io::stdin().is_terminal();
        is_asked.then(|| context.remark(Page::what_is_shared));
        let token = given.or_else(|| is_asked.then(|| rpassword::prompt_password("Token: ").ok()).flatten());
        let token = token.filter(|token| !token.is_empty()).or(known_token).ok_or_else(|| {
            Error::bad_input("No token was given.").hint("Set ELBOW_TOKEN, or run this in a terminal.")
        })?;

        let store = &engine.workspace.store_dir;
        let credentials = Credentials::new(url, &token, authority, store)?;
        let join = Join::agree(
            engine,
            Arc::new(Http::new(credentials.clone())),
            Credentials::own_membership(store).is_none(),
        )?;
        let explain = |page: &mut Page| {
            if !is_asked {
                page.what_is_shared();
            }
        };
        if self.dry_run {
            let Membership { origin, project, may_write, .. } = &join.membership;
            let reply =
                json!({ "project": project, "person": origin.person, "read_only": !may_write, "brings": join.brings });
            return context.report(&reply, |page, _| {
                page.would_join(&join);
                explain(page);
            });
        }
        let membership = join.membership.clone();
        credentials.save(&membership)?;
        let joined = join.carry_out(engine);
        if Membership::of(store).is_none_or(|now| now.origin != membership.origin) {
            Credentials::forget(&membership);
        }
        context.report(&joined?, |page, joined| {
            page.joined(joined);
            explain(page);
        })
    }
}
