//! What is measured, and the targets.

use crate::case::Program::{Bestchance, ByHand, Cpp, Storm};
use crate::case::Target::{
    BytesEach, FileMegabytes, Megabytes, TenfoldWork, TimesAsLong, TimesFaster,
};
use crate::case::{Agreement, Case, Input};

/// The ways to place 4 pieces a side, seen from the player to move, in a game that is not over.
const UR_POSITIONS: u64 = 2_602_822;
const PIG: &str = "solve pig -p target=200 --json";
const CONQUEST: &str = "solve conquest -p armies=200 -p opponent=60,60,60 --json";

pub fn all() -> Vec<Case> {
    let groups = [
        against_hand_written,
        first_drafts,
        against_storm,
        scaling,
        other_numbers,
        odd_positions,
        questions,
        against_cpp,
    ];
    groups.iter().flat_map(|group| group()).collect()
}

fn against_hand_written() -> Vec<Case> {
    let duel = |name, input: Input| {
        Case::new(name, Bestchance("judge duel --threads 2"), ByHand("duel"))
            .input(input)
            .agreement(Agreement::Within(1e-6))
    };
    let short_duel = |name, equal_speeds| {
        duel(name, Input::Duel { hp: 500, equal_speeds })
            .start_up(duel(name, Input::Duel { hp: 1, equal_speeds }))
            .rounds(25)
            .target(TimesAsLong(3.0))
    };
    vec![
        Case::new(
            "conquest 200 v 60,60,60",
            Bestchance("solve conquest -p armies=200 -p opponent=60,60,60 --threads 2 --json"),
            ByHand("conquest 200 60 60 60"),
        )
        .target(TimesAsLong(0.5))
        .target(Megabytes(80.0)),
        duel("duel 5000 HP", Input::LongDuel).target(TimesAsLong(0.5)).target(Megabytes(200.0)),
        short_duel("duel 500 HP", false),
        short_duel("duel 500 HP, equal speeds", true),
        Case::new(
            "pig to 300",
            Bestchance("solve pig -p target=300 --threads 2 --json"),
            ByHand("pig 300"),
        )
        .rounds(3)
        .target(TimesAsLong(2.0))
        .target(Megabytes(300.0)),
        Case::new("yahtzee", Bestchance("solve yahtzee --threads 2 --json"), ByHand("yahtzee"))
            .agreement(Agreement::Within(1e-6))
            .rounds(2)
            .target(TimesAsLong(2.0))
            .target(Megabytes(500.0)),
        Case::new(
            "ur with 4 pieces",
            Bestchance("solve ur -p pieces=4 --threads 2 --json"),
            ByHand("ur 4"),
        )
        .rounds(1)
        .target(TimesAsLong(2.0))
        .target(BytesEach { most: 40.0, positions: UR_POSITIONS }),
        Case::new(
            "risk 1000 v 1000",
            Bestchance("solve risk -p attackers=1000 -p defenders=1000 --threads 2 --json"),
            ByHand("risk 1000 1000"),
        )
        .start_up(Case::new(
            "risk 3 v 2",
            Bestchance("solve risk -p attackers=3 -p defenders=2 --threads 2 --json"),
            ByHand("risk 3 2"),
        ))
        .rounds(25)
        .target(TimesAsLong(2.0)),
    ]
}

/// Rules as a new user writes them, against a built-in game or a solver by hand.
fn first_drafts() -> Vec<Case> {
    let reworded = |name, draft, built_in| {
        Case::new(name, Bestchance(draft), Bestchance(built_in)).target(TimesAsLong(1.5))
    };
    let small = |name, draft, times| {
        Case::new(name, Bestchance(draft), ByHand("conquest 200 60 60 60"))
            .agreement(Agreement::None)
            .target(TimesAsLong(times))
    };
    let by_hand = |name, draft, theirs, times| {
        Case::new(name, Bestchance(draft), ByHand(theirs))
            .target(TimesAsLong(times))
            .target(Megabytes(1000.0))
    };
    let plates = ["3"; 400].join(",");
    let sushi =
        format!("solve benches/peers/rules/sushi.game -p plates={plates} --threads 2 --json");
    vec![
        reworded("draft of pig without ranges", "solve benches/peers/rules/pig_no_ranges.game -p target=200 --json", PIG),
        reworded("draft of pig in another order", "solve benches/peers/rules/pig_reordered.game -p target=200 --json", PIG),
        reworded("draft of pig that may hold nothing", "solve benches/peers/rules/pig_may_hold.game -p target=200 --json", PIG),
        reworded(
            "draft of conquest with dice in the move",
            "solve benches/peers/rules/conquest_inline.game -p armies=200 -p opponent=60,60,60 --json",
            CONQUEST,
        ),
        Case::new(
            "draft of conquest with a list",
            Bestchance("solve benches/peers/rules/conquest_list.game -p armies=200 -p opponent=60,60,60 --threads 2 --json"),
            ByHand("conquest 200 60 60 60"),
        )
        .target(TimesAsLong(3.0)),
        Case::new(
            "draft of red is good",
            Bestchance("solve benches/peers/rules/red_is_good.game -p red=5000 -p black=5000 --threads 2 --json"),
            ByHand("red_is_good 5000 5000"),
        )
        .target(TimesAsLong(3.0)),
        reworded("draft of yahtzee", "solve benches/peers/rules/yahtzee_plain.game --json", "solve yahtzee -p joker=none --json").rounds(2),
        by_hand("draft of hog", "solve benches/peers/rules/hog.game -p target=400 --threads 2 --json", "hog 400 30", 5.0),
        by_hand("draft of two-dice pig", "solve benches/peers/rules/two_dice_pig.game -p target=140 --threads 2 --json", "two_dice_pig 140", 5.0),
        by_hand("draft of farkle for two", "solve benches/peers/rules/farkle_for_two.game -p target=50 --threads 2 --json", "farkle 50", 10.0),
        by_hand(
            "draft of an infantry battle",
            "solve benches/peers/rules/infantry.game -p attackers=300 -p defenders=210 --threads 2 --json",
            "infantry 300 210",
            10.0,
        ),
        by_hand(
            "draft of a bear-off",
            "solve benches/peers/rules/bear_off.game -p first=6,6,6,6,6,6 -p second=6,6,6,6,6,6 --threads 2 --json",
            "bear_off 6",
            10.0,
        ),
        Case::new("draft of sushi", Bestchance(sushi.leak()), ByHand("sushi 400"))
            .agreement(Agreement::Within(1e-7))
            .target(TimesAsLong(5.0)),
        small(
            "draft of traps and a die of 1,000 faces",
            "solve benches/peers/rules/traps.game -p n=100000 -p faces=1000 -p traps=8272,17612,33433,64938,85406 --json",
            1.0,
        ),
        Case::new(
            "draft of pig with no limit on the pot",
            Bestchance("solve benches/peers/rules/pig_rulebook.game --json"),
            Bestchance("solve pig --json"),
        )
        .target(TimesAsLong(20.0)),
        small("draft of dice that explode", "solve benches/peers/rules/explode_chance.game --json", 0.25),
        small("draft of twelve scores", "solve benches/peers/rules/twelve_scores.game --json", 0.25),
        small("draft of a volley", "solve benches/peers/rules/volley.game --json", 0.25),
        small("draft of a fight with an ogre", "solve benches/peers/rules/ogre.game --json", 1.0),
        small("draft of 20 tanks", "solve benches/peers/rules/tanks.game -p n=20 -p rounds=2 --json", 0.25),
        small("draft of hits among 30 dice", "solve benches/peers/rules/pool_hits.game -p n=30 -p need=9 --json", 0.25),
        small("draft of the best 5 of 20 dice", "solve benches/peers/rules/pool_keep.game -p n=20 -p faces=10 -p kept=5 --json", 0.25),
        small("draft of roll and keep", "solve benches/peers/rules/roll_and_keep.game --json", 0.25),
    ]
}

fn against_storm() -> Vec<Case> {
    const SMALL: &str = "ARMIES=50,FIRST=20,SECOND=20,THIRD=20";
    vec![
        Case::new(
            "storm on conquest 100 v 40,40,40",
            Bestchance("solve conquest -p armies=100 -p opponent=40,40,40 --threads 2 --json"),
            Storm { constants: "ARMIES=100,FIRST=40,SECOND=40,THIRD=40", is_exact: false },
        )
        .agreement(Agreement::Within(1e-6))
        .rounds(1)
        .target(TimesFaster(500.0)),
        Case::new(
            "storm on conquest 50 v 20,20,20",
            Bestchance("solve conquest -p armies=50 -p opponent=20,20,20 --threads 2 --json"),
            Storm { constants: SMALL, is_exact: false },
        )
        .agreement(Agreement::Within(1e-6))
        .target(TimesFaster(50.0)),
        Case::new(
            "storm on exact conquest 50 v 20,20,20",
            Bestchance(
                "solve conquest -p armies=50 -p opponent=20,20,20 --exact --threads 2 --json",
            ),
            Storm { constants: SMALL, is_exact: true },
        )
        .agreement(Agreement::Within(1e-15))
        .rounds(1)
        .target(TimesFaster(50.0)),
    ]
}

fn scaling() -> Vec<Case> {
    let threads = |name, two, one| {
        Case::new(name, Bestchance(two), Bestchance(one))
            .agreement(Agreement::SameBounds)
            .rounds(2)
            .target(TimesFaster(1.6))
    };
    vec![
        threads(
            "two threads on conquest 400 v 120,120,120",
            "solve conquest -p armies=400 -p opponent=120,120,120 --threads 2 --json",
            "solve conquest -p armies=400 -p opponent=120,120,120 --threads 1 --json",
        ),
        threads(
            "two threads on yahtzee",
            "solve yahtzee --threads 2 --json",
            "solve yahtzee --threads 1 --json",
        ),
        Case::new(
            "ten times the positions of conquest",
            Bestchance("solve conquest -p armies=360 -p opponent=108,108,108 --threads 2 --json"),
            Bestchance("solve conquest -p armies=200 -p opponent=60,60,60 --threads 2 --json"),
        )
        .agreement(Agreement::None)
        .rounds(3)
        .target(TenfoldWork(13.0)),
    ]
}

fn other_numbers() -> Vec<Case> {
    vec![
        Case::new(
            "exact snakes and ladders",
            Bestchance("solve snakes_and_ladders --exact --json"),
            Bestchance("solve snakes_and_ladders --json"),
        )
        .rounds(15)
        .target(TimesAsLong(50.0)),
        Case::new(
            "exact pig to 20",
            Bestchance("solve pig -p target=20 --exact --json"),
            Bestchance("solve pig -p target=20 --json"),
        )
        .rounds(15)
        .target(TimesAsLong(50.0)),
        Case::new(
            "residue of random nim 40,40,40,40",
            Bestchance("solve random_nim -p piles=40,40,40,40 --mod 998244353 --json"),
            Bestchance("solve random_nim -p piles=40,40,40,40 --json"),
        )
        .target(TimesAsLong(10.0)),
        Case::new(
            "residue of conquest 100 v 40,40,40",
            Bestchance("solve conquest -p armies=100 -p opponent=40,40,40 --mod 998244353 --json"),
            Bestchance("solve conquest -p armies=100 -p opponent=40,40,40 --exact --json"),
        )
        .rounds(3)
        .target(TimesAsLong(1.0)),
        Case::new(
            "residue of conquest, against bounds",
            Bestchance("solve conquest -p armies=100 -p opponent=40,40,40 --mod 998244353 --json"),
            Bestchance("solve conquest -p armies=100 -p opponent=40,40,40 --json"),
        )
        .rounds(3)
        .target(TimesAsLong(15.0)),
        Case::new(
            "thirteen digits of pig",
            Bestchance("solve pig --precision 1e-13 --json"),
            Bestchance("solve pig --json"),
        )
        .target(TimesAsLong(10.0)),
        Case::new(
            "a chance below 1e-308",
            Bestchance("solve benches/peers/rules/underflow.game -p n=3000 -p p=0.1 --json"),
            Bestchance("solve benches/peers/rules/underflow.game -p n=3000 -p p=0.45 --json"),
        )
        .agreement(Agreement::None)
        .target(TimesAsLong(10.0)),
        Case::new(
            "residue of duel 500 HP",
            Bestchance("solve duel -p red.hp=500 -p blue.hp=500 --mod 998244353 --json"),
            Bestchance("solve duel -p red.hp=500 -p blue.hp=500 --exact --json"),
        )
        .target(TimesAsLong(1.0)),
    ]
}

/// Positions and cycles that value iteration does not solve.
fn odd_positions() -> Vec<Case> {
    let pig = |name, ours| {
        Case::new(name, Bestchance(ours), Bestchance(PIG))
            .agreement(Agreement::None)
            .target(TimesAsLong(1.5))
    };
    vec![
        pig(
            "pig with one hidden choice",
            "solve benches/peers/rules/pig_hidden.game -p target=200 --json",
        ),
        pig(
            "pig with one stalling move",
            "solve benches/peers/rules/pig_wait.game -p target=200 --json",
        )
        .agreement(Agreement::Within(1e-9)),
        pig(
            "pig with one sure win",
            "solve benches/peers/rules/pig_gift.game -p target=200 -p gift=true --json",
        ),
        Case::new(
            "random walk on 300 by 300",
            Bestchance("solve benches/peers/rules/grid_walk.game -p n=300 --json"),
            ByHand("grid_walk 300"),
        )
        .agreement(Agreement::Within(1e-4))
        .rounds(3)
        .target(TimesAsLong(5.0)),
        Case::new(
            "100,000 self-loops",
            Bestchance("solve benches/peers/rules/coupons.game -p n=100000 --json"),
            ByHand("conquest 200 60 60 60"),
        )
        .agreement(Agreement::None)
        .target(TimesAsLong(0.25)),
    ]
}

/// Each question against the plain solve of its game.
fn questions() -> Vec<Case> {
    const YAHTZEE: &str = "solve yahtzee --json";
    let case = |name, ours, plain, times, megabytes| {
        let case = Case::new(name, Bestchance(ours), Bestchance(plain))
            .rounds(if plain == YAHTZEE { 1 } else { 3 });
        case.target(TimesAsLong(times)).target(Megabytes(megabytes))
    };
    vec![
        case("save pig to 200", "solve pig -p target=200 --save FILE --json", PIG, 2.0, 100.0)
            .target(FileMegabytes(10.0)),
        case(
            "save conquest 200 v 60,60,60",
            "solve conquest -p armies=200 -p opponent=60,60,60 --save FILE --json",
            CONQUEST,
            6.0,
            150.0,
        ),
        case("save yahtzee", "solve yahtzee --save FILE --json", YAHTZEE, 1.5, 200.0)
            .target(FileMegabytes(50.0)),
        case("play yahtzee", "play yahtzee --roll --seed 1", YAHTZEE, 1.5, 200.0)
            .input(Input::AutoPlay)
            .agreement(Agreement::None),
        case("stats of pig to 200", "stats pig -p target=200 --json", PIG, 6.0, 200.0),
        case(
            "stats of conquest 200 v 60,60,60",
            "stats conquest -p armies=200 -p opponent=60,60,60 --of mine --json",
            CONQUEST,
            8.0,
            300.0,
        ),
        case(
            "compare on pig to 200",
            "compare pig -p target=200 --strategy benches/peers/rules/hold_at_20.txt --json",
            PIG,
            8.0,
            200.0,
        )
        .agreement(Agreement::None),
        Case::new(
            "card for pig",
            Bestchance("card pig --size 6 --json"),
            Bestchance("solve pig --json"),
        )
        .rounds(1)
        .target(TimesAsLong(1000.0))
        .agreement(Agreement::None),
        case("export pig to 200", "export pig -p target=200 -o FILE", PIG, 10.0, 100.0)
            .agreement(Agreement::None),
    ]
}

/// Holds the hand-written programs to someone else's, so that none is an easy mark.
fn against_cpp() -> Vec<Case> {
    if !crate::programs::has_cpp() {
        return Vec::new();
    }
    let case = |name, ours, source, arguments| {
        Case::new(name, ByHand(ours), Cpp { source, arguments }).target(TimesAsLong(1.0))
    };
    vec![
        case("baseline for conquest", "conquest 200 60 60 60", "conquest.cpp", "200 60 60 60"),
        case("baseline for duel", "duel", "duel.cpp", "12").input(Input::LongDuel),
        case("baseline for pig", "pig 300", "pig.cpp", "300"),
    ]
}
