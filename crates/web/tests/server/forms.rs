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

#[test]
fn a_parameter_file_gives_values_that_no_reader_rounds() {
    let site = Site::new(ROOMY);
    let text = "big = 9007199254740993\nodds = 0.1\n[hero]\nname = 'A'\nbrave = [true]";
    let expected =
        json!({"big": "9007199254740993", "odds": "0.1", "hero": {"name": "A", "brave": [true]}});
    assert_eq!(site.ask("values", json!({"rules": text, "name": "a.toml"}))["values"], expected);
    let damaged = site.ask("values", json!({"rules": "\nodds = = 1", "name": "a.toml"}));
    assert_eq!((&damaged["status"], &damaged["error"]["line"]), (&json!("error"), &json!(2)));
}

#[test]
fn a_model_has_a_form_for_its_constants_and_its_property() {
    let model = "dtmc const int N; module m x: [0..N]; h: bool;
        [] x < N & !h -> 0.5: (h'=true) + 0.5: (x'=x+1); endmodule";
    let site = Site::new(ROOMY);
    let form = site.ask("check", json!({"rules": model}))["parameters"].take();
    let names: Vec<_> = form.as_array().unwrap().iter().map(|it| &it["name"]).collect();
    assert!(names.contains(&&json!("N")) && names.contains(&&json!("--prop")), "{form}");
    let parameters = json!({"N": "3", "--prop": "P=? [ F h ]"});
    let result =
        site.ask("solve", json!({"rules": model, "parameters": parameters, "exact": true}));
    assert_eq!(result["exact"], "7/8", "{result}");
}
