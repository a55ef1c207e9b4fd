//! A connection to PostgreSQL.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use postgres::config::{Host, SslMode};
use postgres::error::SqlState;
use postgres::types::{ToSql, Type};
use postgres::{Client, Config, SimpleQueryMessage, Statement};
use rusqlite::types::Value;
use rustls_platform_verifier::BuilderVerifierExt;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::{Access, Statements};
use crate::store::param::Bound;
use crate::{Code, Error, Result, Time};

/// A server that stalls must not keep a project locked for the others. And each query is planned once, so a plan that
/// was made while a table was small must still do once it has grown.
const SETTINGS: &str = "SET idle_in_transaction_session_timeout = '5s'; SET lock_timeout = '5s'; \
                        SET jit = off; SET enable_seqscan = off; SET enable_bitmapscan = off; \
                        SET plan_cache_mode = force_generic_plan";
/// Sets our advisory locks apart from those of other programs.
const LOCKS: i32 = i32::from_be_bytes(*b"elbo");

pub(super) struct Postgres {
    client: Client,
    statements: Statements<Statement>,
}

impl Postgres {
    pub(super) fn connect(url: &str) -> Result<Self> {
        // Every encrypted connection is verified in full, so the driver has just the one word for it.
        let url = url.replace("sslmode=verify-full", "sslmode=require").replace("sslmode=verify-ca", "sslmode=require");
        let mut config: Config = url.parse().map_err(|error| Error::bad_input(cause("The database's URL", &error)))?;
        if config.get_ssl_mode() == SslMode::Prefer {
            config.ssl_mode(if is_on_this_machine(&config) { SslMode::Disable } else { SslMode::Require });
        }
        config.application_name("elbow").connect_timeout(Duration::from_secs(3));
        config.tcp_user_timeout(Duration::from_secs(15)).keepalives_idle(Duration::from_secs(10));
        let mut client = match config.get_ssl_mode() {
            SslMode::Disable => config.connect(postgres::NoTls),
            _ => config.connect(tls()?),
        }?;
        client.batch_execute(SETTINGS)?;
        Ok(Self { client, statements: Statements::default() })
    }

    /// Returns the database's time, read once any lock is held.
    pub(super) fn begin(&mut self, project: i64, access: Access) -> Result<Time> {
        let begin = match access {
            Access::Glance | Access::Read => "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY".to_owned(),
            Access::Write => {
                format!(
                    "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock({LOCKS}, {project}); SAVEPOINT part"
                )
            }
        };
        let sql = format!("{begin}; SELECT (date_part('epoch', clock_timestamp()) * 1000)::bigint");
        let time = self.client.simple_query(&sql)?.iter().rev().find_map(|message| match message {
            SimpleQueryMessage::Row(row) => Time::from_millis(row.get(0)?.parse().ok()?),
            _ => None,
        });
        time.ok_or_else(|| Error::new(Code::Unavailable, "The database did not tell the time."))
    }

    pub(super) fn lock(&mut self, project: i64) -> Result<()> {
        self.run(&format!("SELECT pg_advisory_xact_lock({LOCKS}, {project})"))
    }

    pub(super) fn run(&mut self, sql: &str) -> Result<()> {
        Ok(self.client.batch_execute(sql)?)
    }

    pub(super) fn change(&mut self, project: i64, sql: &str, params: &[Bound]) -> Result<usize> {
        let statement = self.prepare(project, sql, params)?;
        Ok(self.client.execute(&statement, &driven(&without_nul(params)))? as usize)
    }

    pub(super) fn fetch(&mut self, project: i64, sql: &str, params: &[Bound]) -> Result<Vec<Vec<Value>>> {
        let statement = self.prepare(project, sql, params)?;
        let rows = self.client.query(&statement, &driven(&without_nul(params)))?;
        rows.into_iter().map(|row| (0..row.len()).map(|column| value(&row, column)).collect()).collect()
    }

    fn prepare(&mut self, project: i64, sql: &str, params: &[Bound]) -> Result<Statement> {
        self.statements.get_or_make(project, sql, || {
            let types = params.iter().map(|param| match param {
                Bound::Integer(_) => Type::INT8,
                Bound::Text(_) => Type::TEXT,
                Bound::Blob(_) => Type::BYTEA,
            });
            let sql = super::Dialect::Postgres.translate(project, sql);
            Ok(self.client.prepare_typed(&sql, &types.collect::<Vec<_>>())?)
        })
    }
}

fn is_on_this_machine(config: &Config) -> bool {
    let is_local = |host: &Host| match host {
        Host::Tcp(name) => name == "localhost" || name.parse().is_ok_and(|address: IpAddr| address.is_loopback()),
        Host::Unix(_) => true,
    };
    config.get_hosts().iter().all(is_local) && config.get_hostaddrs().iter().all(IpAddr::is_loopback)
}

/// What every TLS connection uses.
#[expect(deprecated, reason = "it lacks post-quantum key exchange, but the other provider is far larger")]
pub fn cryptography() -> Arc<rustls::crypto::CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

fn tls() -> Result<MakeRustlsConnect> {
    let builder = rustls::ClientConfig::builder_with_provider(cryptography());
    let builder = builder.with_safe_default_protocol_versions().and_then(BuilderVerifierExt::with_platform_verifier);
    let builder = builder.map_err(|error| Error::new(Code::Unavailable, cause("TLS", &error)))?;
    Ok(MakeRustlsConnect::new(builder.with_no_client_auth()))
}

/// PostgreSQL's text cannot hold one, and a board must not be kept from its team by it.
fn without_nul<'a>(params: &[Bound<'a>]) -> Vec<Bound<'a>> {
    let mended = |param: &Bound<'a>| match param {
        Bound::Text(Some(text)) if text.contains('\0') => Bound::Text(Some(text.replace('\0', "\u{fffd}").into())),
        _ => param.clone(),
    };
    params.iter().map(mended).collect()
}

fn driven<'a>(params: &'a [Bound]) -> Vec<&'a (dyn ToSql + Sync)> {
    let driven = |param: &'a Bound| -> &'a (dyn ToSql + Sync) {
        match param {
            Bound::Integer(number) => number,
            Bound::Text(text) => text,
            Bound::Blob(bytes) => bytes,
        }
    };
    params.iter().map(driven).collect()
}

fn value(row: &postgres::Row, column: usize) -> Result<Value> {
    Ok(match *row.columns()[column].type_() {
        Type::INT8 => row.try_get::<_, Option<i64>>(column)?.into(),
        Type::INT4 => row.try_get::<_, Option<i32>>(column)?.into(),
        Type::BOOL => row.try_get::<_, Option<bool>>(column)?.into(),
        Type::BYTEA => row.try_get::<_, Option<Vec<u8>>>(column)?.into(),
        _ => row.try_get::<_, Option<String>>(column)?.into(),
    })
}

/// An error with its causes, since the driver's own words are only "db error" or the like.
fn cause(what: &str, error: &dyn std::error::Error) -> String {
    let causes = std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string);
    format!("{what} cannot be used: {}.", causes.collect::<Vec<_>>().join(": "))
}

impl From<postgres::Error> for Error {
    fn from(error: postgres::Error) -> Self {
        match error.code() {
            Some(&SqlState::PROGRAM_LIMIT_EXCEEDED) => {
                Self::bad_input("A name or a path is too long for the team's database. Nothing was written.")
            }
            _ => Self::new(Code::Unavailable, cause("The team's database", &error)),
        }
    }
}
