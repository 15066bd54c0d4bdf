use std::iter::repeat_with;
use std::time::Duration;

use bestchance_web::{Limits, SOLVES_AT_ONCE};
use serde_json::json;

use crate::support::{ROOMY, RUNAWAY, Site, message, rules};

#[test]
fn solves_are_limited_in_number_and_end_when_their_page_leaves() {
    let site = Site::new(ROOMY);
    let (runaway, small) = (json!({"rules": RUNAWAY}), json!({"rules": rules("last_throw")}));
    let mut running: Vec<_> = (0..SOLVES_AT_ONCE).map(|_| site.post("solve", &runaway)).collect();
    for reply in &mut running {
        assert_eq!(reply.line()["status"], "running");
    }
    let (status, message) = site.post("solve", &small).refusal();
    assert_eq!(status, 429);
    assert!(message.contains("at most 3 solves at once"), "{message}");
    assert_eq!(site.ask("check", small.clone())["status"], "ok");

    // The solves have no end of their own, so only their pages' leaving can free the workers.
    running.clear();
    let admitted =
        |body| repeat_with(|| site.post("solve", body)).find(|it| it.status == 200).unwrap();
    running.extend((1..SOLVES_AT_ONCE).map(|_| admitted(&runaway)));
    assert_eq!(admitted(&small).result()["status"], "solved");
}

#[test]
fn every_job_ends_at_the_time_limit() {
    let site = Site::new(Limits { time: Duration::from_millis(300), ..ROOMY });
    let bare = json!({"rules": RUNAWAY});
    let map = json!({"rules": RUNAWAY, "x": "n=0..3"});
    for (route, body) in [("solve", &bare), ("stats", &bare), ("play", &bare), ("map", &map)] {
        let result = site.ask(route, body.clone());
        assert_eq!(result["status"], "limit", "{route}: {result}");
        assert!(message(&result).starts_with("the time limit was reached"), "{route}: {result}");
    }
}

#[test]
fn a_solve_ends_at_the_memory_limit_with_its_bounds() {
    let site = Site::new(Limits { bytes: 4 << 20, ..ROOMY });
    let endless =
        "position p(n) { if chance(1/1000000000) { win } else { goto p(n + 1) } }\nstart p(0)";
    let result = site.ask("solve", json!({"rules": endless}));
    assert_eq!(result["status"], "limit");
    assert!(message(&result).starts_with("the memory limit was reached"), "{result}");
    assert_eq!(result["upper"], 1.0);
    assert_eq!(site.ask("solve", json!({"rules": rules("last_throw")}))["status"], "solved");
}
