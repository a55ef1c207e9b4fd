//! Who is let in, and how often. A token is looked up at every request, so revoking one takes effect at once.

use std::num::NonZeroU32;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use base64::prelude::{BASE64_STANDARD, Engine};
use elbowroom_engine::{Code, Error};
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};

use super::{Service, refusal};

pub(super) struct Rates {
    each_second: NonZeroU32,
    by_token: DefaultKeyedRateLimiter<[u8; 32]>,
}

impl Rates {
    pub(super) fn new(each_second: NonZeroU32) -> Self {
        let burst = each_second.saturating_add(each_second.get());
        Self { each_second, by_token: RateLimiter::keyed(Quota::per_second(each_second).allow_burst(burst)) }
    }
}

/// No body is read until its sender is known.
pub(super) async fn admit(State(service): State<Arc<Service>>, mut request: Request, next: Next) -> Response {
    let is_board = request.uri().path().starts_with("/board/");
    let looked_up = match token(&request, is_board) {
        Some(token) => service.pool.run(None, move |database| database.admit(&token)).await,
        None => Ok(None),
    };
    let pass = match looked_up {
        Ok(Some(pass)) => pass,
        Ok(None) => {
            let error =
                Error::new(Code::Denied, "The team's server does not know this token; it may have been revoked.")
                    .hint("Ask whoever runs the server for a new one.");
            let challenge = if is_board { "Basic realm=\"Your token is the password\"" } else { "Bearer" };
            return with(refusal(error), StatusCode::UNAUTHORIZED, header::WWW_AUTHENTICATE, challenge);
        }
        Err(error) => return refusal(error),
    };
    let mut response = if service.rates.by_token.check_key(&pass.fingerprint).is_ok() {
        request.extensions_mut().insert(pass.clone());
        next.run(request).await
    } else {
        let limit = service.rates.each_second;
        let message = format!("This token is over its limit of {limit} requests a second. Nothing was written.");
        with(refusal(Error::new(Code::Unavailable, message)), StatusCode::TOO_MANY_REQUESTS, header::RETRY_AFTER, "1")
    };
    response.extensions_mut().insert(pass);
    response
}

/// A browser cannot send a bearer token with a page, so for the board it may be a password.
fn token(request: &Request, is_board: bool) -> Option<String> {
    let (scheme, value) = request.headers().get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    if scheme.eq_ignore_ascii_case("bearer") {
        return Some(value.trim().to_owned());
    }
    let pair =
        BASE64_STANDARD.decode(value.trim()).ok().filter(|_| is_board && scheme.eq_ignore_ascii_case("basic"))?;
    let (name, password) = str::from_utf8(&pair).ok()?.split_once(':')?;
    Some(if password.is_empty() { name } else { password }.trim().to_owned())
}

fn with(mut response: Response, status: StatusCode, name: header::HeaderName, value: &'static str) -> Response {
    *response.status_mut() = status;
    response.headers_mut().insert(name, HeaderValue::from_static(value));
    response
}
