//! Errors as `{"detail": …}`, the one form in which the API refuses a request.

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};

use crate::error::Error;

pub(super) struct Failure {
    status: StatusCode,
    detail: String,
}

impl Failure {
    pub fn new(status: StatusCode, detail: impl ToString) -> Self {
        Self { status, detail: detail.to_string() }
    }

    pub fn malformed(detail: impl ToString) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, detail)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        // Here the key is a field of the form, and no option.
        Self::new(StatusCode::BAD_REQUEST, error.with_hint().replace("--key", "key"))
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, Error::from(error).with_hint())
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.status, json(serde_json::json!({ "detail": self.detail }).to_string())).into_response()
    }
}

pub(super) fn json(document: String) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], document).into_response()
}
