//! Takes in the body of a request for work.

use axum::body::to_bytes;
use axum::http::{StatusCode, header};
use bestchance_api::{BODY_BYTES, Request, Route, Unreadable};

use crate::limits::BODY_TIME;
use crate::refusal::Refusal;

/// What `request` asks of `route`.
pub async fn read(route: &Route, request: axum::extract::Request) -> Result<Request, Refusal> {
    let media = request.headers().get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let media = media.and_then(|media| media.split(';').next()).unwrap_or_default();
    // A form on another site cannot send this type.
    if !media.trim().eq_ignore_ascii_case("application/json") {
        let message = "send the request as `Content-Type: application/json`";
        return Err(Refusal::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, message));
    }
    let body =
        tokio::time::timeout(BODY_TIME, to_bytes(request.into_body(), BODY_BYTES)).await.map_err(
            |_| Refusal::new(StatusCode::REQUEST_TIMEOUT, "the request did not arrive in time"),
        )?;
    body.map_or(Err(Unreadable::LargeBody), |body| route.read(&body)).map_err(|error| {
        let status = match error {
            Unreadable::Malformed(_) => StatusCode::BAD_REQUEST,
            Unreadable::LargeBody | Unreadable::LargeRules => StatusCode::PAYLOAD_TOO_LARGE,
        };
        Refusal::new(status, error.to_string())
    })
}
