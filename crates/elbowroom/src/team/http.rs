//! Requests to a team's server, over HTTP.

use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use elbowroom_engine::team::{Exchange, Network, PROTOCOL, cryptography, mismatch};
use elbowroom_engine::{Code, Error, Result, Workspace};
use serde::Deserialize;
use ureq::Agent;
use ureq::tls::{PemItem, RootCerts, TlsConfig};

use super::{Credentials, VERSION, VERSION_HEADER};

const MAX_ANSWER: u64 = 1 << 30;

pub(crate) struct Http {
    credentials: Credentials,
    /// Made at the first request, which a hook's own process never makes.
    agent: OnceLock<Agent>,
    server_version: Mutex<String>,
}

#[derive(Deserialize)]
struct Refusal {
    error: Error,
}

impl Http {
    pub(crate) fn new(credentials: Credentials) -> Self {
        Self { credentials, agent: OnceLock::new(), server_version: Mutex::default() }
    }

    pub(crate) fn certificates(pem: &str) -> Vec<ureq::tls::Certificate<'static>> {
        let certificate = |item| if let Ok(PemItem::Certificate(one)) = item { Some(one) } else { None };
        ureq::tls::parse_pem(pem.trim_start_matches('\u{feff}').as_bytes()).filter_map(certificate).collect()
    }

    fn new_agent(&self) -> Agent {
        let own = self.credentials.authority.as_deref().map(|pem| RootCerts::from(Self::certificates(pem)));
        let tls = TlsConfig::builder().root_certs(own.unwrap_or(RootCerts::PlatformVerifier));
        let tls = tls.unversioned_rustls_crypto_provider(cryptography()).build();
        // A redirect would take the request where the user has not sent it.
        let config = Agent::config_builder().tls_config(tls).http_status_as_error(false).max_redirects(0);
        let config = config.timeout_connect(Some(Duration::from_secs(3)));
        if self.credentials.is_on_this_machine() { config.proxy(None) } else { config }.build().new_agent()
    }

    fn unreachable(&self, error: &ureq::Error, patience: Duration) -> Error {
        let (url, cause) = (self.server(), error.to_string());
        let hint = match error {
            _ if cause.contains("CaUsedAsEndEntity") => {
                "The server needs a certificate made with basicConstraints=CA:FALSE."
            }
            _ if cause.contains("certificate") => "If its certificate is the team's own, join with --ca FILE.",
            ureq::Error::Io(error) if error.kind() == std::io::ErrorKind::PermissionDenied => {
                "In a sandbox, use the tools of the elbow MCP server."
            }
            _ => "Leases, the guard and restore work without it.",
        };
        let message = match error {
            ureq::Error::Timeout(ureq::Timeout::Global) => {
                format!("The team's server at {url} did not answer within {} s.", patience.as_secs())
            }
            _ => format!("The team's server at {url} cannot be reached ({}).", cause.trim_start_matches("io: ")),
        };
        Error::new(Code::Unavailable, message).hint(hint)
    }
}

impl Network for Http {
    fn server(&self) -> &str {
        &self.credentials.url
    }

    fn post(&self, name: &str, body: &[u8], patience: Duration) -> Result<Vec<u8>> {
        // The server would hang up on the rest, which looks like an outage.
        let (limit, too_large) = super::body_limit(name);
        if body.len() > limit {
            return Err(too_large);
        }
        let request = self.agent.get_or_init(|| self.new_agent()).post(format!("{}/{PROTOCOL}/{name}", self.server()));
        let request = request.header("authorization", format!("Bearer {}", self.credentials.token));
        let request = request.header(VERSION_HEADER, VERSION).content_type("application/json");
        let sent = request.config().timeout_global(Some(patience)).build().send(body);
        let mut response = sent.map_err(|error| self.unreachable(&error, patience))?;
        let (status, version) = (response.status(), response.headers().get(VERSION_HEADER));
        let Some(version) = version.and_then(|version| version.to_str().ok()) else {
            let message = format!("{} answered {status}, and not as a team's server does.", self.server());
            return Err(Error::new(Code::Unavailable, message).hint("Check the address, and any proxy in front of it."));
        };
        version.clone_into(&mut self.server_version.lock().unwrap_or_else(PoisonError::into_inner));
        let body = response.body_mut().with_config().limit(MAX_ANSWER).read_to_vec();
        let body = body.map_err(|error| self.unreachable(&error, patience))?;
        if status.is_success() {
            return Ok(body);
        }
        Err(serde_json::from_slice(&body)
            .map_or_else(|_| self.misunderstanding(status.as_str()), |Refusal { error }| error))
    }

    fn misunderstanding(&self, cause: &str) -> Error {
        mismatch(VERSION, &self.server_version.lock().unwrap_or_else(PoisonError::into_inner))
            .unwrap_or_else(|| Error::new(Code::Version, format!("The server's answer cannot be read: {cause}.")))
    }

    fn aside(&self, workspace: &Workspace, exchange: &Exchange, wait: Duration) -> bool {
        let deadline = Instant::now() + wait;
        let start = || crate::helper::aside(workspace, &["exchange", &serde_json::to_string(exchange)?]);
        let Ok(end) = start() else { return true };
        end.recv_timeout(deadline.saturating_duration_since(Instant::now())).is_ok()
    }
}
