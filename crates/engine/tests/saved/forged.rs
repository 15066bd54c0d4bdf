//! Solutions that are wrong, though every checksum holds.

use bestchance_engine::{Budget, BuiltIn, Fraction, Options, Side, Source};
use bestchance_saved::{Numbers, Record};
use bestchance_solver::{Numeral, Play, Worth};

use crate::mazes;
use crate::support::{Shelf, exact, games, rounded};

const STALL: &str = "
position room { choose { wait { goto room }; door { if chance(1/3) { win } else { lose } } } }
start room";

const PENNIES: &str = "players 2
position table { both choose { hide(a in 1 to 2); seek(b in 1 to 2) }; if a == b { lose }; win }
start table";

const MILL: &str = "goal highest score
position mill { choose { work { score -1; goto mill }; leave { score 2; end } } }
start mill";

fn built_in(name: &str) -> &'static str {
    BuiltIn::named(name).unwrap().rules
}

/// Moves the two bounds by these amounts.
fn shift(record: &mut Record, amounts: [f64; 2]) {
    let Worth::Finite(ends) = &mut record.worth else { panic!("it is infinite") };
    for (end, amount) in ends.iter_mut().zip(amounts) {
        match end {
            Numeral::Double(double) => *double += amount,
            Numeral::Fraction(fraction) => *fraction += Numeral::Double(amount).fraction(),
            Numeral::Long(..) => panic!("it is long"),
        }
    }
}

/// Makes both bounds `value`.
fn set(record: &mut Record, value: f64, options: Options) {
    let end = Numeral::Double(value);
    let end = if options.exact { Numeral::Fraction(end.fraction()) } else { end };
    record.worth = Worth::Finite([end.clone(), end]);
}

#[test]
fn one_value_moved_is_blamed_where_it_is() {
    let pig = built_in("pig").replace("= 100", "= 8");
    let games = [
        (built_in("conquest"), "front(mine=5, theirs=[3, 2, 0])"),
        (&pig, "turn(me=2, you=3, pot=2)"),
        (built_in("snakes_and_ladders"), "start"),
    ];
    for (rules, place) in games {
        for (options, amount) in [(rounded(), 1e-8), (exact(), 1e-40)] {
            for amount in [amount, -amount] {
                let shelf = Shelf::saved(rules, options);
                let start = shelf.game.program.show(&shelf.start().position);
                let place = if place == "start" { &start } else { place };
                shelf.forge_at(place, |record| shift(record, [amount; 2]));
                // On a cycle, a neighbour's claim may be the first that the change undermines.
                let is_known = !options.exact || rules == built_in("conquest");
                shelf.assert_refused(&["is not secured", if is_known { place } else { "" }]);
            }
        }
    }
}

#[test]
fn bounds_may_not_be_widened_or_crossed() {
    let place = "front(mine=10, theirs=[10, 2, 2])";
    for (options, amounts, why) in [
        (rounded(), [-1e-8, 0.0], "further apart than the precision"),
        (exact(), [-1e-30, 0.0], "its bounds differ"),
        (rounded(), [0.0, -1e-3], "lower bound is above"),
        (rounded(), [0.0, 1.0], "outside 0..1"),
    ] {
        let shelf = Shelf::saved(built_in("conquest"), options);
        shelf.forge_at(place, |record| shift(record, amounts)).assert_refused(&[place, why]);
    }
}

#[test]
fn true_bounds_on_a_cycle_pass_though_one_step_does_not_show_them() {
    let rules = "position a { if d6 == 1 { win }; goto b }
        position b { if d6 == 1 { lose }; goto a }
        start a";
    let loosen = |record: &mut Record| shift(record, [-1e-3, 1e-3]);
    Shelf::saved(rules, rounded()).forge_at("b", loosen).verify().unwrap();
    // Off a cycle, the bounds of the next positions are all that there is to go by.
    let straight = Shelf::saved(&rules.replace("goto a", "win"), rounded());
    straight.forge_at("b", loosen).assert_refused(&["wrong at a()"]);
}

#[test]
fn a_huge_exponent_meets_the_memory_limit() {
    let rules = "position a { let n = d100; goto b }\nposition b { win }\nstart a";
    let shelf = Shelf::saved(rules, Options { precision: 1.0, ..rounded() });
    shelf.forge(|head, records| {
        head.numbers = Numbers::Long(120);
        let ends = [Numeral::Long(1.into(), -20_000_000), Numeral::Long(1.into(), 0)];
        records.iter_mut().for_each(|(_, record)| record.worth = Worth::Finite(ends.clone()));
    });
    let failure = bestchance_engine::verify(&shelf.file, &Budget::new(None, 64 << 20)).unwrap_err();
    assert!(failure.diagnostic.message.contains("memory limit"), "{}", failure.diagnostic);
}

#[test]
fn a_worse_move() {
    let place = "front(mine=10, theirs=[10, 2, 2])";
    for options in [rounded(), exact()] {
        let shelf = Shelf::saved(built_in("conquest"), options);
        shelf.forge_at(place, |record| record.entries[0].play = Play::Move(1));
        shelf.assert_refused(&[place, "its lower bound"]);
    }
}

#[test]
fn a_worse_move_with_the_value_that_it_really_has() {
    let rules = "position only { choose { good { win }; bad { lose } } }\nstart only";
    let shelf = Shelf::saved(rules, exact());
    shelf.forge_at("only", |record| {
        record.entries[0].play = Play::Move(1);
        set(record, 0.0, exact());
    });
    shelf.assert_refused(&["its upper bound, 0, is not secured"]);
}

#[test]
fn a_bad_mix_for_either_side() {
    for options in [rounded(), exact()] {
        for (entry, end) in ["lower", "upper"].into_iter().enumerate() {
            let mix = [499_999, 500_001].map(|it| Fraction::from(it) / Fraction::from(1_000_000));
            let shelf = Shelf::saved(PENNIES, options);
            shelf.forge_at("table", |record| record.entries[entry].play = Play::Mix(mix.into()));
            shelf.assert_refused(&[end, "is not secured"]);
        }
    }
}

#[test]
fn a_strategy_that_stalls() {
    let free_mill = MILL.replace("score -1; ", "");
    let for_two = format!("players 2{}", STALL.replace("1/3", "2/3"));
    for (rules, place) in [(STALL, "room"), (&for_two, "room"), (&free_mill, "mill")] {
        for options in [rounded(), exact()] {
            let shelf = Shelf::saved(rules, options);
            shelf.forge_at(place, |record| record.entries[0].play = Play::Move(0));
            shelf.assert_refused(&[place, "its lower bound", "for ever"]);
            // Such a file still answers, as nothing but `verify` can tell.
            shelf.open().unwrap().ask(&shelf.start(), options, &Budget::unlimited()).unwrap();
        }
    }
}

#[test]
fn a_false_fixed_point_between_stalling_and_losing() {
    let rules =
        "players 2\nposition room { choose { wait { goto room }; quit { lose } } }\nstart room";
    for options in [rounded(), exact()] {
        for (value, play, end) in [(0.0, 1, "upper"), (0.25, 0, "upper"), (1.0, 0, "lower")] {
            let shelf = Shelf::saved(rules, options);
            shelf.forge_at("room", |record| {
                record.entries[0].play = Play::Move(play);
                set(record, value, options);
            });
            shelf.assert_refused(&[end, "for ever"]);
        }
    }
}

#[test]
fn a_false_infinity_and_a_denied_one() {
    for side in Side::BOTH {
        let shelf = Shelf::saved(MILL, exact());
        shelf.forge_at("mill", |record| record.worth = Worth::Infinite(side));
        shelf.assert_refused(&["mill", "its value is not"]);
        let shelf = Shelf::saved(built_in("last_throw"), exact());
        shelf.forge_at("throwing(3)", |record| record.worth = Worth::Infinite(side));
        shelf.assert_refused(&["throwing(left=3)", "inf, is not secured"]);
        let shelf = Shelf::saved(STALL, exact());
        shelf.forge_at("room", |record| record.worth = Worth::Infinite(side));
        shelf.assert_refused(&["its value is infinite"]);
    }
    for options in [rounded(), exact()] {
        let shelf = Shelf::saved(&MILL.replace("-1", "1"), options);
        shelf.forge_at("mill", |record| {
            record.entries[0].play = Play::Move(1);
            set(record, 2.0, options);
        });
        shelf.assert_refused(&["its upper bound"]);
    }
}

#[test]
fn rules_that_score_for_ever_or_go_wrong() {
    let sound = format!("players 2\n{}", MILL.replace("-1", "-0"));
    for (change, why) in [("-1", "scored for ever"), ("1/0", "division by zero")] {
        let shelf = Shelf::saved(&sound, exact());
        shelf.forge(|head, _| head.rules = Source::file("forged", &sound.replace("-0", change)));
        shelf.assert_refused(&[why]);
    }
}

#[test]
fn records_that_are_missing_spare_or_doubled() {
    let new = || Shelf::saved(built_in("last_throw"), rounded());
    for place in ["throwing(left=3)", "throwing(left=10)"] {
        let shelf = new();
        shelf.forge(|_, records| records.retain(|it| it.0 != shelf.key(place)));
        shelf.assert_refused(&[place, "no record"]);
    }
    let shelf = new();
    shelf.forge(|_, records| records.retain(|it| it.0 != shelf.key("throwing(9)")));
    let failure = shelf.open().unwrap().ask(&shelf.start(), rounded(), &Budget::unlimited());
    assert!(failure.unwrap_err().diagnostic.message.contains("throwing(left=9): it has no record"));

    let shelf = Shelf::saved(&format!("position attic {{ win }}{STALL}"), rounded());
    shelf.forge(|_, records| records.push((shelf.key("attic"), records[0].1.clone())));
    shelf.assert_refused(&["attic", "cannot reach"]);
    new().forge(|_, records| records.push(records[0].clone())).assert_refused(&["out of order"]);
    let shelf = new();
    shelf.forge(|head, _| head.roots = vec![shelf.key("throwing(3)")]).assert_refused(&["roots"]);
}

#[test]
fn plays_and_marks_that_do_not_fit() {
    type Change = fn(&mut Record);
    let changes: [(Change, &str); 5] = [
        (|it| it.entries.clear(), "no play for the decision on line 2"),
        (|it| it.entries[0].play = Play::Move(2), "not legal"),
        (|it| it.entries[0].play = Play::Mix(vec![Fraction::ONE; 2]), "not legal"),
        (|it| it.entries[0].is_binding = false, "binding"),
        (|it| it.is_on_cycle = false, "lies on a cycle"),
    ];
    for (change, why) in changes {
        Shelf::saved(STALL, rounded()).forge_at("room", change).assert_refused(&[why]);
    }
    let spare = Shelf::saved(PENNIES, rounded()).contents().1.remove(0).1.entries.remove(1);
    let shelf = Shelf::saved(STALL, rounded());
    shelf.forge_at("room", |it| it.entries.push(spare)).assert_refused(&["that its turn lacks"]);
}

/// An exact value is unique, so no other may pass, whatever the position or the strategy.
#[test]
fn no_other_value_passes_in_a_random_game() {
    let mut tried = 0;
    for seed in 0..games(150) {
        let shelf = Shelf::new(&mazes::rules(seed), &[]);
        if shelf.save(exact(), &Budget::unlimited()).is_err() {
            continue;
        }
        let (head, records) = shelf.contents();
        assert_eq!(head.numbers, Numbers::Exact);
        // Moving all the values that are equal keeps many of them fixed points.
        let chosen = &records[seed as usize % records.len()].1.worth;
        for value in [0.0, 0.25, 0.5, 1.0] {
            let mut forged = records.clone();
            for (_, record) in forged.iter_mut().filter(|it| it.1.worth == *chosen) {
                set(record, value, exact());
                for entry in record.entries.iter_mut().filter(|_| value == 0.25) {
                    if let Play::Move(place) = &mut entry.play {
                        *place = 1 - *place;
                    }
                }
            }
            if forged.iter().zip(&records).any(|(new, old)| new.1.worth != old.1.worth) {
                shelf.write(&head, &forged, &Budget::unlimited());
                assert!(shelf.verify().is_err(), "{value}:\n{}", head.rules.text());
                tried += 1;
            }
        }
    }
    assert!(tried > 200, "{tried}");
}
