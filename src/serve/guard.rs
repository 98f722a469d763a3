//! There is no login, so no other site may make the browser talk to this server or read its answers.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::failure::Failure;
use super::server::Server;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub(super) async fn guard(State(server): State<Arc<Server>>, request: Request, next: Next) -> Response {
    let is_api = request.uri().path().starts_with("/api/");
    // Held until the request is answered.
    let permit = server.admitted.try_acquire();
    let mut response = if let Some(reason) = objection(&server, request.headers(), is_api) {
        Failure::new(StatusCode::FORBIDDEN, reason).into_response()
    } else if is_api && permit.is_err() {
        Failure::new(StatusCode::SERVICE_UNAVAILABLE, "too many requests are waiting; try again shortly")
            .into_response()
    } else {
        next.run(request).await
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

/// Why a request is refused, if it is.
fn objection(server: &Server, headers: &HeaderMap, is_api: bool) -> Option<&'static str> {
    let text = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let host = text("host").unwrap_or_default();
    if !is_own_host(server, host) {
        return Some("this server does not answer to that Host; use its address, or start it with --allow-host NAME");
    }
    let has_foreign_origin =
        text("origin").is_some_and(|origin| origin.split_once("://").map(|(_, authority)| authority) != Some(host));
    let is_cross_site = matches!(text("sec-fetch-site"), Some("cross-site" | "same-site"));
    if has_foreign_origin || (is_api && is_cross_site) {
        return Some("requests from the pages of other sites are refused");
    }
    None
}

/// Another site can point its own name at this machine, but it cannot take an address for its name.
fn is_own_host(server: &Server, host: &str) -> bool {
    let Ok(authority) = host.parse::<Authority>() else { return false };
    let name = authority.host().trim_matches(['[', ']']);
    if server.settings.hosts.iter().any(|allowed| allowed.eq_ignore_ascii_case(name)) {
        return true;
    }
    match name.parse::<IpAddr>() {
        Ok(address) => address.is_loopback() || !server.is_local,
        Err(_) => name.eq_ignore_ascii_case("localhost"),
    }
}
