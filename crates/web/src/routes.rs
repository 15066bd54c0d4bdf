//! The server's paths: the page's files, and a queue for each route of work.

use std::io;
use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::http::{StatusCode, header};
use axum::routing::{MethodRouter, get, post};
use bestchance_api::{Lane, ROUTES, Route, built_in_games};
use tokio::sync::Semaphore;

use crate::assets::ASSETS;
use crate::guard::guard;
use crate::limits::{CHECKS_AT_ONCE, Limits, REQUESTS_AT_ONCE, SOLVES_AT_ONCE};
use crate::pool::Pool;
use crate::refusal::Refusal;
use crate::{body, supervise};

/// The bounded queue of requests for one pool of workers.
#[derive(Clone)]
struct Queue {
    pool: Arc<Pool>,
    places: Arc<Semaphore>,
    /// What a request is told if all workers stay busy.
    when_full: String,
}

impl Queue {
    fn new(size: usize, work: &str, limits: Limits) -> io::Result<Self> {
        Ok(Self {
            pool: Pool::new(size, limits)?,
            places: Arc::new(Semaphore::new(REQUESTS_AT_ONCE)),
            when_full: format!("it runs at most {size} {work} at once"),
        })
    }

    fn route(&self, route: &'static Route) -> MethodRouter {
        let Self { pool, places, when_full } = self.clone();
        post(move |request: Request| async move {
            let _place = places.try_acquire().map_err(|_| Refusal::busy(&when_full))?;
            let request = body::read(route, request).await?;
            let lease = pool.lease(request.game, request.reuse).await;
            let lease = lease.ok_or_else(|| Refusal::busy(&when_full))?;
            Ok::<_, Refusal>(supervise::run(lease, request.work, pool.limits.time))
        })
    }
}

/// The whole service.
pub fn all(limits: Limits) -> io::Result<Router> {
    let checks = Queue::new(CHECKS_AT_ONCE, "checks", limits)?;
    let solves = Queue::new(SOLVES_AT_ONCE, "solves", limits)?;
    let games = || async { ([(header::CONTENT_TYPE, "application/json")], built_in_games()) };
    let mut router = Router::new().route("/api/games", get(games));
    for route in ROUTES {
        let queue = if route.lane == Lane::Checks { &checks } else { &solves };
        router = router.route(&format!("/api/{}", route.name), queue.route(route));
    }
    for (path, media, content) in ASSETS {
        router = router
            .route(path, get(move || async move { ([(header::CONTENT_TYPE, media)], content) }));
    }
    Ok(router
        .fallback(|| async { Refusal::new(StatusCode::NOT_FOUND, "there is no such route") })
        .method_not_allowed_fallback(|| async {
            Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "this route does not take that method")
        })
        .layer(axum::middleware::from_fn(guard)))
}
