//! Who is let in. Any local user, and any page open in the browser, can reach a loopback port.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use constant_time_eq::constant_time_eq;

/// Nothing inline, nothing from elsewhere, and no text turned into markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

const ON_EVERY_REPLY: [(&str, &str); 6] = [
    ("content-security-policy", POLICY),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    // The address holds the token.
    ("referrer-policy", "same-origin"),
    ("cache-control", "no-store"),
];

pub(crate) const OWN_PAGE_ONLY: &str = "The board answers only its own page.\n";

pub(super) struct Gate {
    /// The first segment of every path. A cookie would be sent to every other port of this host too.
    token: String,
    port: u16,
}

impl Gate {
    pub(super) fn new(port: u16) -> Result<Self, getrandom::Error> {
        Ok(Self { token: format!("{:016x}{:016x}", getrandom::u64()?, getrandom::u64()?), port })
    }

    pub(super) fn url(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.token)
    }

    fn objection(&self, request: &Request) -> Option<&'static str> {
        let field = |name| request.headers().get(name).map(|value: &HeaderValue| value.to_str().unwrap_or_default());
        let host = field(header::HOST).unwrap_or_default();
        // Any port passes, so that a tunnel may end on another.
        let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
        let token = request.uri().path().split('/').nth(1).unwrap_or_default();
        if !["127.0.0.1", "localhost"].contains(&name) {
            Some("The board answers only as 127.0.0.1 or localhost.\n")
        } else if field(header::ORIGIN).is_some_and(|origin| origin.strip_prefix("http://") != Some(host)) {
            Some(OWN_PAGE_ONLY)
        } else if !constant_time_eq(token.as_bytes(), self.token.as_bytes()) {
            Some("Open the address that `elbow board` printed. It changes each time the board is started.\n")
        } else {
            None
        }
    }
}

pub(super) async fn keep(State(gate): State<Arc<Gate>>, request: Request, next: Next) -> Response {
    sealed(match gate.objection(&request) {
        Some(objection) => (StatusCode::FORBIDDEN, objection).into_response(),
        None => next.run(request).await,
    })
}

pub(crate) fn sealed(mut response: Response) -> Response {
    for (name, value) in ON_EVERY_REPLY {
        response.headers_mut().insert(HeaderName::from_static(name), HeaderValue::from_static(value));
    }
    response
}
