use bestchance_engine::BUILT_IN;
use serde_json::{Value, json};

use crate::support::{ROOMY, Site, message, rules};

const PLAY: &str = "\nposition p { win }\nstart p";

#[test]
fn a_form_has_the_authors_comments_and_order() {
    let text = r#"# About the game.
        param first = 9007199254740993
        words side { left, right }
        # Above,
        # on two lines.
        param hero = {name: "A # B", aim: 0.1, at: [(right, true)]}
        param none = []  # Beside."#;
    let result = Site::new(ROOMY).ask("check", json!({"rules": text.to_owned() + PLAY}));
    let pair = json!([{"kind": "word", "words": ["left", "right"]}, {"kind": "bool"}]);
    let expected = json!([
        {"name": "first", "comment": null, "type": {"kind": "integer"}, "value": "9007199254740993"},
        {
            "name": "hero",
            "comment": "Above, on two lines.",
            "type": {"kind": "record", "parts": [
                {"name": "name", "type": {"kind": "text"}},
                {"name": "aim", "type": {"kind": "fraction"}},
                {"name": "at", "type": {"kind": "sequence", "item": {"kind": "tuple", "items": pair}}},
            ]},
            "value": {"name": "A # B", "aim": "0.1", "at": [["right", true]]},
        },
        {
            "name": "none",
            "comment": "Beside.",
            "type": {"kind": "sequence", "item": {"kind": "integer"}},
            "value": [],
        },
    ]);
    assert_eq!(result["parameters"], expected);
}

#[test]
fn every_built_in_games_form_reads_back_unchanged() {
    let site = Site::new(ROOMY);
    for game in BUILT_IN {
        let form = site.ask("check", json!({"rules": game.rules}))["parameters"].take();
        let each = form.as_array().unwrap().iter();
        let values: Value =
            each.map(|it| (it["name"].as_str().unwrap(), it["value"].clone())).collect();
        let again = site.ask("check", json!({"rules": game.rules, "parameters": values}));
        assert_eq!(
            (&again["status"], &again["parameters"]),
            (&json!("ok"), &form),
            "{}",
            game.name
        );
    }
}

#[test]
fn a_wrong_parameter_leaves_the_form() {
    let body = json!({"rules": rules("conquest"), "parameters": {"opponent": ["2", "x"]}});
    let result = Site::new(ROOMY).ask("check", body);
    assert_eq!(message(&result), "`opponent[1]` must be a whole number");
    assert_eq!(result["parameters"][1]["value"], json!(["2", "2", "10"]));
}

#[test]
fn a_huge_value_is_left_out_of_the_form() {
    let text = "const row = 1 to 300\nparam grid = [row for i in row]\nparam size = 3";
    let form =
        &Site::new(ROOMY).ask("check", json!({"rules": text.to_owned() + PLAY}))["parameters"];
    assert_eq!((&form[0]["value"], &form[1]["value"]), (&Value::Null, &json!("3")));
}

#[test]
fn a_check_tells_the_defaults_from_the_values_in_force() {
    let body = json!({"rules": rules("last_throw"), "parameters": {"throws": 2}});
    let result = Site::new(ROOMY).ask("check", body);
    assert_eq!([&result["parameters"][0]["value"], &result["defaults"][0]["value"]], ["2", "10"]);
}
