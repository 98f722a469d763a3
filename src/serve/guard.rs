//! There is no login, so no other site may make the browser talk to this server or read its answers.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::{Failure, Server};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub(super) async fn guard(State(server): State<Arc<Server>>, request: Request, next: Next) -> Response {
    let is_api = request.uri().path().starts_with("/api/");
    let mut response = match (objection(&server, request.headers(), is_api), server.admitted.try_acquire()) {
        (Some(reason), _) => Failure::new(StatusCode::FORBIDDEN, reason).into_response(),
        (None, Err(_)) if is_api => {
            Failure::new(StatusCode::SERVICE_UNAVAILABLE, "too many requests are waiting; try again shortly")
                .into_response()
        }
        (None, _place) => next.run(request).await,
    };
    let headers = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    response.headers_mut().extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

fn objection(server: &Server, headers: &HeaderMap, is_api: bool) -> Option<&'static str> {
    let text = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let host = text("host").unwrap_or_default();
    // Another site can point its own name at this machine, but it cannot take an address for its name.
    let is_own = host.parse::<Authority>().is_ok_and(|authority| match authority.host().trim_matches(['[', ']']) {
        name if server.settings.hosts.iter().any(|allowed| allowed.eq_ignore_ascii_case(name)) => true,
        name => name
            .parse::<IpAddr>()
            .map_or(name.eq_ignore_ascii_case("localhost"), |address| address.is_loopback() || !server.is_local),
    });
    let is_foreign = text("origin")
        .is_some_and(|origin| origin.split_once("://").map(|(_, authority)| authority) != Some(host))
        || (is_api && matches!(text("sec-fetch-site"), Some("cross-site" | "same-site")));
    match (is_own, is_foreign) {
        (false, _) => {
            Some("this server does not answer to that Host; use its address, or start it with --allow-host NAME")
        }
        (_, true) => Some("requests from the pages of other sites are refused"),
        _ => None,
    }
}
