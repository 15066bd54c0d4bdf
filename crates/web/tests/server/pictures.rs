use serde_json::json;

use crate::support::{ROOMY, Site, assert_near, message, rules};

#[test]
fn another_slice_of_a_map_solves_nothing_again() {
    let site = Site::new(ROOMY);
    let game = json!({"rules": rules("duel"), "parameters": {"environment": 0}});
    let ask = |route, keys: &[(&str, &str)]| {
        let mut body = game.clone();
        keys.iter().for_each(|(key, value)| body[key] = json!(value));
        site.ask(route, body)
    };
    let slice = |at| ask("map", &[("at", at), ("x", "blue_hp")]);
    // Charizard can have these HP, but not with every HP of Snorlax, so some cells are new.
    assert!(slice("round(153, 1)")["positions"].as_u64().unwrap() > 235);
    let first = slice("round(1, 1)");
    // Solves of other games in between must leave the solution alone.
    for _ in 0..5 {
        site.ask("solve", json!({"rules": rules("last_throw")}));
    }
    assert_eq!(slice("round(153, 1)")["positions"], 0);
    let opened = ask("solve", &[("at", "round(1, 100)")]);
    assert_near(&first["cells"][99]["value"], opened["value"].as_f64().unwrap());
    assert_eq!(slice("round(1, 1)")["positions"], 0);
}

#[test]
fn a_kept_solution_answers_only_for_its_own_parameters() {
    let site = Site::new(ROOMY);
    for (zombies, expected) in [(false, 15.0 / 36.0), (true, 21.0 / 36.0)].repeat(3) {
        let mut body = json!({"rules": rules("risk"), "parameters": {"zombies": zombies}, "at": "battle(1, 1)"});
        assert_near(&site.ask("solve", body.clone())["value"], expected);
        body["x"] = json!("attacking=1");
        assert_near(&site.ask("map", body)["cells"][0]["value"], expected);
    }
}

#[test]
fn a_sweep_keeps_the_cells_that_work() {
    let site = Site::new(ROOMY);
    let sweep = |x| site.ask("sweep", json!({"rules": rules("last_throw"), "x": x}));
    let table = sweep("throws=0..2");
    assert_eq!(table["x"]["values"], json!(["0", "1", "2"]));
    assert!(message(&table["cells"][0]).contains("throws"));
    assert_near(&table["cells"][2]["value"], 4.25);
    assert!(message(&sweep("throws=1..1000000000")).contains("a table may have"));
}

#[test]
fn stats_give_results_and_a_distribution() {
    let parameters = json!({"attackers": 1, "defenders": 1});
    let body = json!({"rules": rules("risk"), "parameters": parameters, "of": "defending"});
    let stats = Site::new(ROOMY).ask("stats", body);
    assert_near(&stats["results"]["win"]["value"], 15.0 / 36.0);
    assert_eq!(stats["distribution"]["outcomes"][1]["chance"]["text"], "58.3333 %");
}

#[test]
fn a_roll_gives_its_distribution() {
    let site = Site::new(ROOMY);
    let rolled = site.ask("dice", json!({"rules": "2d6"}));
    assert_near(&rolled["mean"]["value"], 7.0);
    assert_eq!(rolled["outcomes"][9]["at_least"]["text"], "8.33333 %");
    assert!(message(&site.ask("dice", json!({"rules": "2d6 +"}))).contains("expected a value"));
}
