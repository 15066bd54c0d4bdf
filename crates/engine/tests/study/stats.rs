use bestchance_engine::{Budget, Player, Question, StrategyProfile};

use crate::support::*;

/// The figure is that of SMG Studio's risk-dice.
#[test]
fn thirty_armies_lose_just_twelve_against_a_capital_of_fifteen() {
    let mut risk = rounded("risk", &["attackers=30", "defenders=15", "capital=true"]);
    let stats = risk.stats(&best(&risk), &[text("attackers - attacking")]).unwrap();
    assert_near(chance_of(&stats.finals[0], "12"), 0.022_212_800_170_727_8);
    assert_near(chance_of(&stats.finals[0], "30"), stats.results.unwrap().loss.bounds.middle());
}

#[test]
fn one_die_against_one_is_one_turn_for_either_side() {
    let mut risk = exact("risk", &["attackers=1", "defenders=1"]);
    let strategies = StrategyProfile { player: Player::Second, ..best(&risk) };
    let stats = risk.stats(&strategies, &[text("defending > 0")]).unwrap();
    assert_exactly(&stats.value, "21/36");
    assert_exactly(&stats.results.unwrap().win, "21/36");
    assert_exactly(&stats.length.unwrap().positions_played, "1");
    assert_exactly(chance_of(&stats.finals[0], "false"), "15/36");
    assert!(stats.finals[0].mean.is_none());
}

#[test]
fn the_last_of_two_throws_has_its_distribution() {
    let mut game = exact("last_throw", &["throws=2"]);
    let stats = game.stats(&best(&game), &[]).unwrap();
    let score = stats.score.unwrap();
    assert_eq!((score.outcomes.len(), score.unlisted), (6, 0.0));
    assert_exactly(chance_of(&score, "3"), "1/12");
    assert_exactly(chance_of(&score, "4"), "1/4");
    assert_exactly(&score.mean.unwrap(), "17/4");
    assert_exactly(&stats.length.unwrap().moves, "3/2");
}

#[test]
fn a_score_that_grows_on_a_cycle_is_listed_as_far_as_it_matters() {
    let rules = "goal lowest score
        position wait { score 1; if d6 == 6 { end } else { goto wait } }
        start wait";
    let mut game = rounded(rules, &[]);
    let score = game.stats(&best(&game), &[]).unwrap().score.unwrap();
    for (place, (value, chance)) in score.outcomes.iter().enumerate() {
        assert_eq!(value.to_string(), (place + 1).to_string());
        assert_near(chance, (5.0f64 / 6.0).powi(place as i32) / 6.0);
    }
    let tail = (5.0f64 / 6.0).powi(score.outcomes.len() as i32);
    assert!(tail <= score.unlisted && score.unlisted < 1e-11);
    assert_near(&score.mean.unwrap(), 6.0);
}

#[test]
fn players_who_swap_seats_keep_their_own_results() {
    let rules = "players 2
        position turn { let die = d6; if die == 1 { win }; if die == 2 { draw }; pass turn }
        start turn";
    let mut game = exact(rules, &[]);
    let stats = game.stats(&best(&game), &[]).unwrap();
    let (results, length) = (stats.results.unwrap(), stats.length.unwrap());
    assert_exactly(&results.win, "3/10");
    assert_exactly(&results.draw, "1/2");
    assert_exactly(&results.loss, "1/5");
    assert_exactly(&length.positions_played, "3");
    assert_exactly(&length.passes.unwrap(), "2");
}

#[test]
fn endless_play_is_told_from_a_draw() {
    let rules = "players 2
        position fork { let die = d6; if die == 1 { win }; if die == 2 { draw }; goto maze }
        position maze { choose { wander { pass maze } resign { lose } } }
        start fork";
    let mut game = exact(rules, &[]);
    let stats = game.stats(&best(&game), &[]).unwrap();
    assert_exactly(&stats.endless, "2/3");
    assert_exactly(&stats.results.unwrap().draw, "1/6");
    assert!(stats.length.is_none());
    let sample = game.simulate(&best(&game), 600, 1).unwrap();
    assert!((350..450).contains(&sample.endless) && sample.agrees(), "{sample:?}");
}

#[test]
fn ends_after_a_cycle_get_their_chances_however_slow_it_is() {
    let rules = "param rest = 0.0
        position walk(at: 0 to 4) {
            if at == 0 { lose }
            if at == 4 { win }
            if chance(rest) { goto walk(at) }
            goto walk(at + 2 * uniform(0, 1) - 1)
        }
        start walk(1)";
    let mut game = exact(rules, &[]);
    let stats = game.stats(&best(&game), &[text("at")]).unwrap();
    assert_exactly(chance_of(&stats.finals[0], "4"), "1/4");
    assert_exactly(stats.finals[0].mean.as_ref().unwrap(), "1");
    for (rest, turns) in [("rest=0.5", 6.0), ("rest=0.999999999999", 3e12)] {
        let mut game = rounded(rules, &[rest]);
        let stats = game.stats(&best(&game), &[text("at")]).unwrap();
        assert_near(chance_of(&stats.finals[0], "0"), 0.75);
        assert_near(&stats.length.unwrap().positions_played, turns);
    }
}

#[test]
fn hidden_choices_are_played_as_mixes() {
    let mut game = exact(MATCHING, &[]);
    let stats = game.stats(&best(&game), &[]).unwrap();
    assert_exactly(&stats.results.unwrap().win, "1/3");
    assert_exactly(&stats.length.unwrap().moves, "2");
}

#[test]
fn an_expression_must_make_sense_where_the_game_ends() {
    let rules = "position a(x) { goto b(x + 1) }\nposition b(y) { win }\nstart a(1)";
    let mut game = rounded(rules, &[]);
    let error = game.stats(&best(&game), &[text("x")]).unwrap_err().diagnostic;
    assert!(error.notes.contains(&"the game can end at b(y=2)".to_owned()), "{error}");
    assert!(game.stats(&best(&game), &[text("y + d6")]).is_err());
    assert_near(
        chance_of(&game.stats(&best(&game), &[text("y / 4")]).unwrap().finals[0], "1/2"),
        1.0,
    );
}

#[test]
fn a_slow_expression_is_held_to_the_budget() {
    let budget = Budget::unlimited().with_polls(1000);
    let loaded = family("last_throw", &[]).load(&[], &Budget::unlimited()).unwrap();
    let mut game = loaded.strategy(Default::default(), &budget).unwrap();
    assert!(game.stats(&best(&game), &[text("left")]).is_ok());
    let slow = text("sum(sum(1 to 100000) for n in 1 to 1000000)");
    let error = game.stats(&best(&game), &[slow]).unwrap_err().diagnostic;
    assert!(error.message.starts_with("the time limit"), "{error}");
}

#[test]
fn each_kind_of_position_has_its_own_visits() {
    let mut game = rounded("shut_the_box", &[]);
    let stats = game.stats(&best(&game), &[]).unwrap();
    let (length, win) = (stats.length.unwrap(), stats.value.bounds.middle());
    let [turn, rolled] = &length.visits[..] else { panic!("{length:?}") };
    assert_eq!([&turn.position, &rolled.position], ["turn", "rolled"]);
    let rolls = rolled.count.bounds.middle();
    assert!((rolls - 5.753).abs() < 5e-4, "{rolls}");
    assert_near(&turn.count, rolls + win);
    assert_near(&turn.only_to_end, win);
    assert_near(&rolled.only_to_end, 1.0 - win);
    assert_near(&length.positions_played, 2.0 * rolls - (1.0 - win));
}

#[test]
fn figures_can_begin_after_a_roll() {
    let mut game = exact("last_throw", &["throws=2"]);
    for (die, mean, outcomes) in [(6, "6", 1), (1, "7/2", 6)] {
        let start = Question::parse(game.program(), &text(&format!("throwing(2) die={die}")));
        let strategies = StrategyProfile::best(start.unwrap());
        let score = game.stats(&strategies, &[]).unwrap().score.unwrap();
        assert_exactly(&score.mean.unwrap(), mean);
        assert_eq!(score.outcomes.len(), outcomes);
        let compared =
            game.compare(&StrategyProfile { policy: written("keep"), ..strategies }, 5).unwrap();
        assert_exactly(&compared.value, &die.to_string());
    }
    // The position of the first turn comes again, and then begins with its roll.
    let rules =
        "position p { let die = d2; choose { go { if die == 1 { goto p }; win } } }\nstart p";
    let mut game = exact(rules, &[]);
    let strategies =
        StrategyProfile::best(Question::parse(game.program(), &text("p die=1")).unwrap());
    assert_exactly(&game.stats(&strategies, &[]).unwrap().length.unwrap().moves, "3");
}

#[test]
fn built_in_games_end_in_the_state_that_a_player_sees() {
    let tied = "blue.speed=120";
    for (game, settings, has_won) in [
        ("duel", &[][..], "blue_hp == 0 and red_hp > 0"),
        ("duel", &["red.speed=1"], "blue_hp == 0 and red_hp > 0"),
        ("duel", &[tied, "choices=hidden", "red.hp=70", "blue.hp=90"], "red_hp > 0"),
        ("duel", &[tied, "choices=hidden", "red.hp=70", "blue.hp=90"], "blue_hp == 0"),
        ("duel", &[], "red_hp != 0"),
        ("pig", &["target=15"], "to_move and me >= target and pot == 0"),
        ("ur", &["pieces=1"], "to_move and my_off == pieces and len(mine) == 0"),
        ("twenty48", &[], "max(board) == target"),
        ("conquest", &[], "sum(theirs) == 0"),
        ("risk", &[], "defending == 0"),
        ("shut_the_box", &[], "len(open) == 0"),
        ("random_nim", &[], "not to_move and sum(heaps) == 0"),
    ] {
        let mut game = rounded(game, settings);
        let stats = game.stats(&best(&game), &[text(has_won)]).unwrap();
        assert_near(chance_of(&stats.finals[0], "true"), stats.value.bounds.middle());
        assert!(stats.finals[0].ends_early_at.is_none(), "{has_won}");
    }
    for (game, settings, is_over) in [
        ("pig_solitaire", &["target=15"][..], "banked >= target and pot == 0"),
        ("last_throw", &["throws=1"], "left == 0"),
        ("blackjack", &["splits=0"], "up in 1 to 10 and len(waiting) == 0"),
        ("goofspiel", &["cards=3"], "len(prizes) == 0"),
        ("snakes_and_ladders", &[], "square == last"),
    ] {
        let mut game = rounded(game, settings);
        let stats = game.stats(&best(&game), &[text(is_over)]).unwrap();
        assert_near(chance_of(&stats.finals[0], "true"), 1.0);
        assert!(stats.finals[0].ends_early_at.is_none(), "{is_over}");
    }
}

#[test]
fn an_ending_can_give_the_last_values_of_fields() {
    let rules = |with: &str| {
        format!(
            "position fight(hp: 1 to 3, worn: bag[2] of 0 to 1) {{
                let blow = d4
                if blow == 4 {{ draw worth d2 / 2 {with} }}
                if blow >= hp {{ lose {with} }}
                goto fight(hp - blow, worn)
            }}
            start fight(2, [0, 1])"
        )
    };
    let mut game = exact(&rules(""), &[]);
    let early = game.stats(&best(&game), &[text("hp")]).unwrap();
    assert!(early.finals[0].ends_early_at.is_some());
    let mut game = exact(&rules("with hp = hp - blow,\n worn = [7 * it for it in worn]"), &[]);
    let stats = game.stats(&best(&game), &[text("hp"), text("max(worn)")]).unwrap();
    assert_eq!(stats.value.exact, early.value.exact);
    assert!(stats.finals[0].ends_early_at.is_none());
    for (hp, chance) in [("0", "5/16"), ("-1", "5/16"), ("-2", "5/16"), ("-3", "1/16")] {
        assert_exactly(chance_of(&stats.finals[0], hp), chance);
    }
    assert_exactly(chance_of(&stats.finals[1], "7"), "1");
}

/// The decisions after `c` are one and the same, but their afterstates tell them apart.
#[test]
fn best_play_moves_on_where_only_afterstates_differ() {
    let roll = "let r = uniform(1, 40); if (r + c) % 200 > 150 { end }";
    let rules = format!(
        "goal lowest score
        position p(n: 0 to 2) {{
            let c = d9
            choose {{
                slow(k in 1 to 1) {{ {roll}; if r == 1 {{ goto q(n) }}; goto p(n) }}
                quick(k in 1 to 9) {{ {roll}; goto q(n) }}
                stay(k in 1 to 9) {{ {roll}; goto p(n) }}
            }}
        }}
        position q(n: 0 to 2) {{ if chance(1/2) {{ score 1; end }}; goto p(n) }}
        start p(0)"
    );
    let mut game = exact(&rules, &[]);
    let stats = game.stats(&best(&game), &[]).unwrap();
    assert_exactly(&stats.value, "1");
    assert_exactly(&stats.endless, "0");
}
