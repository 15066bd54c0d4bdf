//! The strategy by expressions: charts, parts of an export, and an export given back as a strategy.

use crate::support::{assert_value, bestchance, number};

#[test]
fn an_export_keeps_the_rows_where_a_condition_holds() {
    let all = bestchance("export last_throw -p throws=3").output();
    let some = bestchance("export last_throw -p throws=3 --where 'die > left + 1'").output();
    let is_wanted =
        |line: &&str| match Vec::from_iter(line.split(',').filter_map(|it| it.parse::<i64>().ok()))
            [..]
        {
            [left, die, ..] => die > left + 1,
            _ => true,
        };
    assert_eq!(Vec::from_iter(some.lines()), Vec::from_iter(all.lines().filter(is_wanted)));
    assert_eq!(
        bestchance("export last_throw --where 'die > 6'").output(),
        "position,left,die,move,value\n"
    );
    for (condition, message) in
        [("die", "true or false"), ("dye > 1", "dye"), ("1 // (die - 3) > 0", "division by zero")]
    {
        assert!(
            bestchance(&format!("export last_throw --where '{condition}'"))
                .report(1)
                .contains(message),
            "{condition}"
        );
    }
}

#[test]
fn an_export_is_a_strategy_without_loss() {
    for game in [
        "pig -p target=12",
        "blackjack -p splits=1",
        "goofspiel",
        "risk -p attackers=4 -p defenders=3",
        "shut_the_box",
    ] {
        let table = bestchance(&format!("export {game}")).output();
        let compared = bestchance(&format!("compare {game} --strategy all.csv"))
            .file("all.csv", table)
            .json(0);
        assert!(number(&compared["loss"]["upper"]) < 1e-9, "{game}: {compared}");
    }
}

#[test]
fn an_edited_export_is_played_as_it_stands() {
    let table = bestchance("export last_throw -p throws=2").output();
    let compare = |table: String| {
        bestchance("compare last_throw -p throws=2 --strategy my.CSV").file("my.CSV", table)
    };
    let keeps_three = table.replace("2,3,again", "2,3,keep");
    assert_value(&compare(keeps_three.clone()).json(0), 4.25 - 0.5 / 6.0);
    let resaved = format!(
        "\u{feff}{}\r\n",
        keeps_three.replace(',', " , ").replace("keep", "keep ").replace('\n', "\r\n")
    );
    assert_value(&compare(resaved).json(0), 4.25 - 0.5 / 6.0);
    for (table, message) in [
        (table.replace("2,3,again", "2,3,stay"), "line 4 of `my.CSV` plays `stay`"),
        (table.replace("2,3,again", "2,3,"), "throwing(left=2) die=3"),
        (table.replace("2,3,again", "2,4,again"), "line 4 gives another move"),
        (table.replace(',', ";"), "no column `position`"),
        (table.replace("die", "roll"), "no column `die`"),
        (String::new(), "no column `position`"),
    ] {
        let report = compare(table).report(1);
        assert!(report.contains(message), "{report}");
    }
}

#[test]
fn mistakes_are_summed_by_the_move_played_and_the_move_wanted() {
    let compared = bestchance(
        "compare last_throw -p throws=2 --strategy 'if die == 6 and left == 2 { again }; keep'",
    )
    .json(0);
    let confusions = compared["confusions"].as_array().unwrap();
    let names = Vec::from_iter(
        confusions.iter().map(|it| (it["played"].as_str().unwrap(), it["best"].as_str().unwrap())),
    );
    assert_eq!(names, [("keep", "again"), ("again", "keep")]);
    for (own, (decisions, loss)) in confusions.iter().zip([(3, 4.5 / 6.0), (1, 2.5 / 6.0)]) {
        assert!(
            own["decisions"] == decisions && (number(&own["loss"]) - loss).abs() < 1e-9,
            "{own}"
        );
    }
}

#[test]
fn a_chart_marks_the_cells_that_mix_moves() {
    let chart = |options: &str| {
        bestchance(&format!("plot last_throw -p throws=3 --show move {options}")).output()
    };
    // With three throws left a 4 is thrown again, and with two it is kept.
    assert!(chart("-x 'die >= 4' -y 'left > 1'").contains("also other moves"));
    let apart = chart("-x 'die >= 5' -y 'left - 1' --where 'die != 4'");
    assert!(
        !apart.contains("also other moves")
            && apart.contains(">again<")
            && apart.contains("die &gt;= 5"),
        "{apart}"
    );
    assert!(
        bestchance("plot last_throw -x 'die + 1' --where 'die > 6'")
            .report(1)
            .contains("no position")
    );
}

#[test]
fn every_move_has_a_colour_and_numbered_ones_are_in_order() {
    let rules = |moves: &str| {
        format!(
            "goal highest score\nposition p(x: 1 to 12) {{ choose {{ {moves} }}; end }}\nstart p(1)"
        )
    };
    let legend = |moves: &str| {
        let picture =
            bestchance("plot my.game -x x --show move").file("my.game", rules(moves)).output();
        let keys = picture.split("h16v16h-16z\" fill=\"").skip(1);
        Vec::from_iter(keys.map(|key| {
            (
                key.split('"').next().unwrap().to_owned(),
                key.split(['>', '<']).nth(3).unwrap().to_owned(),
            )
        }))
    };
    let numbered = legend("take(n in 1 to 12) { score -abs(13 - n - x) }");
    assert_eq!(
        Vec::from_iter(numbered.iter().map(|it| it.1.clone())),
        Vec::from_iter((1..=12).map(|n| format!("take(n={n})")))
    );
    // The scale's green rises all the way.
    assert!(numbered.is_sorted_by(|a, b| a.0[3..5] < b.0[3..5]), "{numbered:?}");
    let named =
        legend(&String::from_iter((1..=12).map(|n| format!("m{n} {{ score -abs({n} - x) }}\n"))));
    assert_eq!(
        std::collections::BTreeSet::from_iter(named.iter().map(|it| &it.0)).len(),
        12,
        "{named:?}"
    );
}

#[test]
fn a_table_is_refused_where_it_cannot_tell_moves_or_choices_apart() {
    let twins = r#"const axes = [{name: "Axe", v: 1}, {name: "Axe", v: 3}]
        position p { choose { swing(axe in axes) { score axe.v; end } } }"#;
    let nested =
        "position p { choose { a { choose { x { score 1; end }; y { end } } }; b { end } } }";
    for (rules, table, reason) in [
        (twins, "position,move\np,swing(axe=Axe)", "several moves are called"),
        (nested, "position,line,move,weight\np,2,a,1\np,2,x,1", "a line of its own"),
    ] {
        let refused = bestchance("compare my.game --strategy all.csv")
            .file("my.game", format!("goal highest score\n{rules}\nstart p"))
            .file("all.csv", table)
            .json(1);
        assert!(refused["error"].to_string().contains(reason), "{refused}");
    }
}

#[test]
fn a_table_may_write_whole_numbers_with_a_point() {
    let compared = bestchance("compare my.game --strategy all.csv")
        .file("my.game", "position p(n: 0 to 10) { choose { a { win }; b { lose } } }\nstart p(10)")
        .file("all.csv", "position,n,move\np,10.00,a")
        .json(0);
    assert_eq!(compared["value"], 1.0);
}
