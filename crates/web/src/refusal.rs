//! Requests that are turned down before any rules are read.

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};

/// Why a request is turned down.
#[derive(Debug)]
pub struct Refusal {
    status: StatusCode,
    message: String,
}

impl Refusal {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into() }
    }

    /// There is no room for the request now.
    pub fn busy(why: &str) -> Self {
        let message = format!("the server is busy: {why}. Wait, or cancel one in another tab");
        Self::new(StatusCode::TOO_MANY_REQUESTS, message)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let body = bestchance_api::refusal(self.message);
        (self.status, [(header::CONTENT_TYPE, "application/json")], body).into_response()
    }
}
