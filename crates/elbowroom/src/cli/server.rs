use std::net::{SocketAddr, ToSocketAddrs};
use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::Subcommand;
use elbowroom_engine::team::Database;
use elbowroom_engine::{Error, Result};
use serde_json::json;

use super::{Context, Exit};
use crate::{environment, server};

/// Run a team's server, and hand out its tokens
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
    /// postgres://USER@HOST/NAME, or the path of a SQLite file [default: ELBOW_DATABASE]
    #[arg(long, global = true, value_name = "URL")]
    database: Option<String>,
}

#[derive(Subcommand)]
enum Command {
    /// Serve until SIGTERM or Ctrl-C. Several servers can share one database
    Run(Run),
    /// Add, list or revoke tokens
    #[command(subcommand)]
    Token(Token),
}

#[derive(clap::Args)]
struct Run {
    /// The address and port; port 0 takes any
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:4750")]
    listen: String,
    /// Serve HTTPS with this certificate chain, in PEM
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The certificate's private key, in PEM
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// The most connections to the database
    #[arg(long, value_name = "N", default_value_t = 16, value_parser = clap::value_parser!(u16).range(1..=500))]
    connections: u16,
    /// The most requests a second for one token, with bursts of twice as many
    #[arg(long, value_name = "N", default_value = "500")]
    rate: NonZeroU32,
}

#[derive(Subcommand)]
enum Token {
    /// Print a new token for a person. The project is made if it is new
    Add {
        /// The person, who is @NAME to the team
        name: String,
        /// The project that it is for
        #[arg(long, value_name = "NAME")]
        project: String,
        /// Let it see everything and change nothing
        #[arg(long)]
        read_only: bool,
    },
    /// List the tokens, which cannot be shown again
    List {
        /// Only this person's
        name: Option<String>,
        /// Only this project's
        #[arg(long, value_name = "NAME")]
        project: Option<String>,
    },
    /// Revoke a person's tokens, or one by its id, at once
    Revoke {
        /// The person, or the id that `list` shows
        name: String,
        /// The project that they are for
        #[arg(long, value_name = "NAME")]
        project: String,
    },
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let database = self.database.or_else(|| environment::variable("ELBOW_DATABASE"));
        let database = database.ok_or_else(|| {
            Error::bad_input("No database was given.").hint("Pass --database URL, or set ELBOW_DATABASE.")
        })?;
        match self.command {
            Command::Run(run) => run.run(context, database),
            Command::Token(token) => token.run(context, &Database::new(&database)),
        }
    }
}

impl Run {
    fn run(self, context: &Context, database: String) -> Result<Exit> {
        let address: SocketAddr =
            self.listen.to_socket_addrs().ok().and_then(|mut all| all.next()).ok_or_else(|| {
                Error::bad_input("That is no address to listen on.")
                    .hint("Give one such as 127.0.0.1:4750 or 0.0.0.0:443.")
            })?;
        let tls = self.tls_cert.zip(self.tls_key);
        if tls.is_none() && !address.ip().is_loopback() {
            context.remark(|page| {
                page.line("Clients refuse plain HTTP from other machines: put a proxy with TLS in front.")
            });
        }
        let clock = environment::variable("ELBOW_NOW").map(|_| context.clock.clone());
        let options = server::Options { database, tls, connections: self.connections.into(), rate: self.rate, clock };
        let announce =
            |url: &str| context.report(&json!({ "url": url }), |page, _| page.line(format!("Serving {url}")));
        server::run(address, options, |url| announce(url).map(drop)).map(|()| Exit::Done)
    }
}

impl Token {
    fn run(self, context: &Context, database: &Database) -> Result<Exit> {
        database.upgrade()?;
        match self {
            Self::Add { name, project, read_only } => {
                let (token, holder) = database.add_token(&name, &project, read_only)?;
                let mut reply = json!(holder);
                reply["token"] = json!(token);
                // Standard output has the token alone, for a script to take.
                (!context.json).then(|| context.remark(|page| page.token_added(&holder)));
                context.report(&reply, |page, _| page.line(&token))
            }
            Self::List { name, project } => {
                let tokens = database.list_tokens(name.as_deref(), project.as_deref())?;
                context.report(&json!({ "tokens": tokens }), |page, _| page.tokens(&tokens))
            }
            Self::Revoke { name, project } => {
                let revoked = database.revoke_tokens(&name, &project)?;
                context.report(&json!({ "revoked": revoked }), |page, _| page.tokens_revoked(&revoked))
            }
        }
    }
}
