//! The routes. Pages and scripts rely on them.

use std::io;
use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::http::{StatusCode, header};
use axum::routing::{MethodRouter, get, post};
use bestchance_engine::BUILT_IN;
use bestchance_engine::results::{self, Games};
use tokio::sync::Semaphore;

use crate::assets::ASSETS;
use crate::guard::guard;
use crate::job::Job;
use crate::jobs;
use crate::limits::{CHECKS_AT_ONCE, Limits, REQUESTS_AT_ONCE, SOLVES_AT_ONCE};
use crate::pool::Pool;
use crate::refusal::Refusal;
use crate::{request, supervise};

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

    fn route<J: Job>(&self) -> MethodRouter {
        let Self { pool, places, when_full } = self.clone();
        post(|request: Request| async move {
            let _place = places.try_acquire().map_err(|_| Refusal::busy(&when_full))?;
            let (game, job) = request::read::<J>(request).await?;
            let lease = pool.lease(game, job.reuse()).await;
            let lease = lease.ok_or_else(|| Refusal::busy(&when_full))?;
            Ok::<_, Refusal>(supervise::run(lease, job, pool.limits.time))
        })
    }
}

/// The whole service.
pub fn all(limits: Limits) -> io::Result<Router> {
    let checks = Queue::new(CHECKS_AT_ONCE, "checks", limits)?;
    let solves = Queue::new(SOLVES_AT_ONCE, "solves", limits)?;
    let mut router = Router::new()
        .route(
            "/api/games",
            get(|| async {
                (
                    [(header::CONTENT_TYPE, "application/json")],
                    results::line(&Games::from(BUILT_IN)),
                )
            }),
        )
        .route("/api/check", checks.route::<jobs::Check>())
        .route("/api/axes", checks.route::<jobs::Axes>())
        .route("/api/solve", solves.route::<jobs::Solve>())
        .route("/api/replies", solves.route::<jobs::Replies>())
        .route("/api/card", solves.route::<jobs::Card>())
        .route("/api/dice", solves.route::<jobs::Dice>())
        .route("/api/map", solves.route::<jobs::Map>())
        .route("/api/sweep", solves.route::<jobs::Sweep>())
        .route("/api/stats", solves.route::<jobs::Stats>())
        .route("/api/play", solves.route::<jobs::Play>());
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
