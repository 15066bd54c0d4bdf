//! Writes random games with several stages and long rows.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

#[derive(Clone, Copy, PartialEq)]
enum Goal {
    Solitaire,
    Contest,
    Points,
    Highest,
    Lowest,
}

/// Writes games of two kinds of position. `x` makes the rows, and `round` rises. A `side` position
/// hands `round` and `tag` on without looking at them.
struct Generator {
    random: Pcg64Mcg,
    goal: Goal,
    has_cycles: bool,
    /// Whether some places of some rows have a hidden choice, a move that stalls, or a trap.
    has_oddities: bool,
    /// Which way play moves within a row.
    way: &'static str,
}

impl Generator {
    fn among(&mut self, options: &[&'static str]) -> &'static str {
        options.choose(&mut self.random).unwrap()
    }

    fn ending(&mut self) -> String {
        match self.goal {
            Goal::Solitaire | Goal::Contest => self.among(&["win", "lose", "draw"]).to_owned(),
            _ => format!("score {}; end", self.among(&["0", "3", "-2", "1/3"])),
        }
    }

    fn go(&mut self) -> &'static str {
        let can_pass = matches!(self.goal, Goal::Contest | Goal::Points);
        if can_pass { self.among(&["goto", "goto", "pass"]) } else { "goto" }
    }

    /// A step to `target`, whose `x` is `place`. Now and then nothing keeps that within its range.
    fn step(&mut self, place: String, target: &str) -> String {
        let (go, ending) = (self.go(), self.ending());
        match self.random.random_ratio(1, 25) {
            true => format!("{go} {}", target.replace('@', &place)),
            false => format!(
                "if {place} not in 0 to top {{ {ending} }}; {go} {}",
                target.replace('@', &place)
            ),
        }
    }

    fn leaf(&mut self, is_side: bool) -> String {
        let (way, by) = (self.way, self.among(&["1", "2", "2", "3", "5", "17"]));
        let (along, any_way) =
            (format!("x {way} {by}"), format!("x {} {by}", self.among(&["+", "-", "* 0 +"])));
        match (is_side, self.random.random_range(0..9)) {
            (true, 0..3) => "goto side(round, tag, x, left - 1)".to_owned(),
            (true, 3) => format!("{} side(round, tag, min(x + 1, top), left - 1)", self.go()),
            (true, 4) => self.step(along, "side(round, tag, @, left)"),
            (true, _) => self.step(any_way, "last(round, tag, @)"),
            (_, 0) => self.ending(),
            (_, 1 | 2) => self.step(along, "main(round, tag, @, other)"),
            (_, 3) => self.step(any_way, "main(round + 1, 2 - tag, @, other)"),
            (_, 4) => self.step("top - x".to_owned(), "main(round + 2, tag, @, 0)"),
            (_, 5) => format!(
                "if x > 9 {{ {} }}; {} main(round + 1, tag, 4, x)",
                self.ending(),
                self.go()
            ),
            (_, 6 | 7) if self.has_cycles => {
                let (tag, place) =
                    (self.among(&["tag", "2 - tag"]), self.among(&["0", "0", "top", "x"]));
                format!(
                    "if d3 == 1 {{ {} }}; {} main(round, {tag}, {place}, other)",
                    self.ending(),
                    self.go()
                )
            }
            _ => self.step(any_way, "side(round, tag, @, 2)"),
        }
    }

    /// What happens first at a few `main` positions. A trap never ends, and a mill scores for ever.
    fn oddity(&mut self) -> String {
        let place =
            self.among(&["x == 7", "x == 7 and round == 2", "x > 10 and tag == 1", "round == 1"]);
        let (ending, go) = (self.ending(), self.go());
        let is_for_two = matches!(self.goal, Goal::Contest | Goal::Points);
        let is_scored = matches!(self.goal, Goal::Highest | Goal::Lowest);
        let moves = match self.random.random_range(0..5) {
            0..2 if is_for_two => {
                let again = self.among(&["round + 1", "round + 1", "round"]);
                return format!(
                    "if {place} {{
                        both choose {{ a(i in 1 to 3); b(j in 1 to 2) }}
                        if i == j {{ {ending} }}
                        if i == 3 and d2 == j {{ {go} main({again}, tag, x, other) }}
                    }}"
                );
            }
            0 if is_scored => "mill { score 1; goto main(round, tag, x, other) }".to_owned(),
            0..2 => "trap { goto trap(round + 1) }".to_owned(),
            2 => "wait { goto main(round, tag, x, other) }".to_owned(),
            _ => format!("swap {{ {go} main(round, 2 - tag, x, other) }}"),
        };
        format!("if {place} {{ choose {{ on {{ }}; {moves} }} }}")
    }

    fn tree(&mut self, depth: usize, is_side: bool) -> String {
        let is_scored = !matches!(self.goal, Goal::Solitaire | Goal::Contest);
        let kind = if depth < 3 { self.random.random_range(0..5 + 3 * depth) } else { 9 };
        let mut branch = || self.tree(depth + 1, is_side);
        match kind {
            0 | 1 => format!("choose {{ a {{ {} }}; b {{ {} }} }}", branch(), branch()),
            2 => format!("if chance(2/7) {{ {} }} else {{ {} }}", branch(), branch()),
            3 => format!(
                "if d3 == 1 {{ {} }} else if x < 21 {{ {} }} else {{ {} }}",
                branch(),
                branch(),
                branch()
            ),
            4 if is_scored && !is_side => format!("score tag - 2/3; {}", branch()),
            4 => format!("if chance(0.9) {{ {} }} else {{ {} }}", branch(), branch()),
            _ => self.leaf(is_side),
        }
    }
}

pub fn rules(seed: u64, has_oddities: bool) -> String {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let (goal, heading) = [
        (Goal::Solitaire, ""),
        (Goal::Contest, "players 2"),
        (Goal::Points, "players 2; goal highest score"),
        (Goal::Highest, "goal highest score"),
        (Goal::Lowest, "goal lowest score"),
    ][seed as usize % 5];
    let (top, has_cycles) = (random.random_range(12..70), random.random());
    let way = if random.random() { "+" } else { "-" };
    let mut generator = Generator { random, goal, has_cycles, has_oddities, way };
    let (main, side) = (generator.tree(0, false), generator.tree(0, true));
    let (ending, go) = (generator.ending(), generator.go());
    let oddity = if generator.has_oddities { generator.oddity() } else { String::new() };
    format!(
        "{heading}
        const top = {top}
        position trap(round: 0 to 5) {{ goto trap(round) }}
        position main(round: 0 to 5, tag: 0 to 2, x: 0 to top, other: 0 to 9) {{
            if round + other / 4 > 3 {{ {ending} }}
            {oddity}
            {main}
        }}
        position side(round: 0 to 5, tag: 0 to 2, x: 0 to top, left: 0 to 2) {{
            if left == 0 {{ goto last(round, tag, x) }}
            {side}
        }}
        position last(round: 0 to 5, tag: 0 to 2, x: 0 to top) {{
            {go} main(round + 1, (tag + round) % 3, x, tag)
        }}
        position first {{ goto main(0, d3 - 1, top // 2 + d2, 0) }}
        start first"
    )
}

/// A battle whose throws lead a few places along the row, up or down, or else to the next round.
pub fn battle(seed: u64) -> String {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let mut among = |options: &[&'static str]| *options.choose(&mut random).unwrap();
    let (top, way, chooser) =
        (among(&["20", "41", "300", "530"]), among(&["+", "-"]), among(&["red", "blue"]));
    let (nearest, links) = (among(&["1", "2", "2", "3", "4"]), among(&["1", "1", "2", "4", "5"]));
    let mut moves = String::new();
    for name in ["a", "b", "c"].iter().take(1 + seed as usize % 3) {
        let (most, gap) = (among(&["6", "7", "9"]), among(&["1", "1", "1", "1", "2"]));
        let faces = among(&["9", "9", "9", "9", "10"]);
        let links = among(&[links, links, links, links, links, "0"]);
        let last = among(&["red wins", "blue wins", "goto fight(round + 1, 10)", "goto end_of(x)"]);
        let body = match among(&["roll", "roll", "roll", "roll", "retreat"]) {
            "retreat" => format!("goto fight(round + 1, x {way} {})", among(&["0", "2"])),
            _ => format!(
                "let die = throw({faces}, {most})
                if die <= {links} {{ goto fight(round, x {way} ({nearest} + {gap} * (die - 1))) }}
                if die == {most} {{ {last} }}
                goto fight(round + 1, x {way} (die - {links}))"
            ),
        };
        moves += &format!("{name} {{ {body} }}\n");
    }
    let mut ending = || among(&["red wins", "blue wins", "goto end_of(x)"]);
    let (edge, end) = (ending(), ending());
    // The first of these is a fault, which play may not reach.
    let beyond = among(&["goto end_of(x + 1)", "red wins", "blue wins"]);
    let reach = among(&["top - 26", "top"]);
    let distance = if way == "+" { "top - x" } else { "x" };
    format!(
        "sides red, blue
        const top = {top}
        fn throw(faces, most) {{ return min(uniform(1, faces), most) }}
        position fight(round: 0 to 3, x: 0 to top) {{
            if {distance} < 13 {{ {edge} }}
            if round == 3 {{ {end} }}
            {chooser} chooses {{ {moves} }}
        }}
        position end_of(x: 0 to top) {{
            if x == top {{ {beyond} }}
            if chance(if x < top // 2 {{ 2/7 }} else {{ 0.9 }}) {{ red wins }} else {{ blue wins }}
        }}
        position first {{ goto fight(0, uniform(0, max(19, {reach}))) }}
        start first"
    )
}

/// A game whose chances change along its rows, and whose turns may come back to their own positions.
pub fn urn(seed: u64) -> String {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let mut among = |options: &[&'static str]| *options.choose(&mut random).unwrap();
    let (heading, each, [won, lost], go) = [
        ("", "", ["win", "lose"], "goto"),
        ("players 2", "", ["win", "lose"], "pass"),
        ("goal lowest score", "score 1", ["end", "score 1/3; end"], "goto"),
        ("goal highest score", "score round - 3/2", ["score 9; end", "end"], "goto"),
    ][seed as usize % 4];
    let top = among(&["12", "30", "70"]);
    let mut roll = || {
        let test = among(&[
            "chance(x / (top + 1))",
            "chance(x / (top + 1))",
            "chance(3 / (x + 4))",
            "chance((top - x) / (2 * top))",
            "chance(2/7)",
            "uniform(1, 80) <= x",
            "draw([0, 1, 2], [x, 2 * round, top - x + 1]) > 0",
        ]);
        let then = match among(&[
            "along", "along", "on", "on", "stay", "cost", "pick", "back", "end",
        ]) {
            "along" => format!("goto urn(round, max(0, x - {}))", among(&["1", "1", "3"])),
            "on" => {
                format!("{go} urn(round + 1, {})", among(&["x", "min(top, x + 2)", "top - x", "5"]))
            }
            "stay" => "goto urn(round, x)".to_owned(),
            "cost" => format!("{each}\n goto urn(round, x)"),
            "pick" => format!(
                "choose {{ on {{ if chance(1 / x) {{ {lost} }}; goto urn(round + 1, x) }}; down {{ goto urn(round, x - 1) }} }}"
            ),
            "back" => format!("if d2 == 1 {{ {lost} }}; {go} urn(round, top)"),
            _ => among(&[won, lost]).to_owned(),
        };
        format!("if {test} {{ {then} }}")
    };
    let (first, second) = (roll(), roll());
    let second = if among(&["one", "two"]) == "two" { &second } else { "" };
    let last = among(&["goto urn(round, x)", "goto urn(round, x)", "goto urn(round + 1, x - 1)"]);
    format!(
        "{heading}
        const top = {top}
        position urn(round: 0 to 3, x: 0 to top) {{
            if round == 3 {{ if x < 7 {{ {won} }}; {lost} }}
            if x == 0 {{ {won} }}
            {each}
            {first}
            {second}
            {last}
        }}
        position first {{ goto urn(0, top + 1 - d3) }}
        start first"
    )
}

/// A race with wide turns, which only hand the opponent's place on. In some, a turn has several steps.
pub fn race(seed: u64) -> String {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let mut among = |options: &[&'static str]| *options.choose(&mut random).unwrap();
    let (heading, won, toll) = [
        ("players 2", "win", ""),
        ("players 2", "win", ""),
        ("players 2\ngoal highest score", "score me - 7; end", "score 1/3"),
    ][seed as usize % 3];
    let has_steps = seed.is_multiple_of(2);
    // The first of these may be a fault.
    let yours = among(&["0 to top - 4", "0 to top", "0 to top", "-3 to top + 2", "0 to top"]);
    let mine = among(&["0 to top", "0 to top", "0 to top", "0 to top", "-3 to top + 2"]);
    let bust = match has_steps {
        true => among(&[
            "pass turn(you, me + 1)",
            "pass turn(you, me + 2)",
            "pass turn(you, me + 1)",
            "pass turn(you, me)",
        ]),
        false => among(&[
            "pass turn(you, me)",
            "pass turn(you, me)",
            "pass turn(you, me + 1)",
            "goto turn(me, you)",
        ]),
    };
    let onward = match has_steps {
        true => "goto steps(me, you, [min(got, 3), 1 + got % 2])",
        false => among(&[
            "pass turn(you, me + got)",
            "if got % 4 == 0 { goto turn(me + got, you) }; pass turn(you, me + got)",
            "choose { take(k in 1 to min(got, 4)) { pass turn(you, me + 1 + k // 2) }; again { goto turn(me + 1, you) } }",
        ]),
    };
    let other = match has_steps {
        true => "",
        false => among(&[
            "",
            "",
            "wait if me % 5 == 2 { goto turn(me, you) }",
            "bluff if me == 6 { both choose { a(i in 1 to 2); b(j in 1 to 2) }; pass turn(you, me + 1 + i * j % 3) }",
            "slip if me == 9 { pass turn(you, 12 // (d3 - 1)) }",
        ]),
    };
    let step = among(&[
        "goto steps(me + die, you, left - [die])",
        "goto steps(me + die + d2 - 1, you, left - [die])",
        "if d3 == 1 { goto turn(me + 1, you) }; goto steps(me + die, you, left - [die])",
        "goto steps(me + 6 // (14 - me) % 2 + 1, you, left - [die])",
    ]);
    format!(
        "{heading}
        const top = {top}
        fn throw(n) {{ let all = dice(n, 5); return if 1 in all {{ 0 }} else {{ sum(all) }} }}
        position turn(me: {mine}, you: {yours}) {{
            if me >= top - 3 {{ {won} }}
            choose {{
                roll(n in 1 to {most}) {{
                    let got = throw(n)
                    if got == 0 {{ {bust} }}
                    if me + got > top {{ {won} }}
                    {toll}
                    {onward}
                }}
                {other}
            }}
        }}
        position steps(me: 0 to top, you: 0 to top, left: bag[0 to 2] of 1 to 3) {{
            if me >= top - 3 {{ {won} }}
            if len(left) == 0 {{ pass turn(you, me) }}
            choose {{ move(die in left) {{ {step} }} }}
        }}
        start turn(0, 0)",
        top = among(&["15", "18", "24"]),
        most = among(&["4", "5", "15"]),
    )
}

/// Two armies that fire at once, each with a die for every soldier.
pub fn volleys(seed: u64) -> String {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let mut among = |options: &[&'static str]| *options.choose(&mut random).unwrap();
    let (heading, each, [won, lost]) = [
        ("", "", ["win", "lose"]),
        ("goal highest score", "score -1/2", ["score a; end", "score -d; end"]),
    ][seed as usize % 2];
    let fight = among(&[
        "goto battle(max(0, a - hits(d, 2)), max(0, d - hits(a, 1)))",
        "let lost = hits(d, 1); let slain = hits(a, 3); goto battle(max(0, a - lost), max(0, d - slain))",
        "let left = a - hits(d, 1); let theirs = d - hits(a, 2); if left < 1 { goto battle(0, 1) }; goto battle(left, max(0, theirs))",
        "let left = max(0, a - hits(d, 2)); goto battle(left, max(0, d - (hits(a, 4) + 1) // 2))",
        "goto battle(a - hits(d, 2), max(0, d - hits(a, 1)))",
    ]);
    let flight = among(&[
        "",
        "",
        "flee if a < d { goto battle(a - 1, d - 1) }",
        "rest if a == 3 { goto battle(a, d) }",
    ]);
    format!(
        "{heading}
        fn hits(n, on) {{ return count(die <= on for die in dice(n, 6)) }}
        position battle(a: 0 to 14, d: 0 to 13) {{
            if a == 0 {{ {lost} }}
            if d == 0 {{ {won} }}
            {each}
            choose {{ fight {{ {fight} }}; {flight} }}
        }}
        start battle({}, 12)",
        among(&["14", "13", "6"])
    )
}

/// A race in which a throw can take a player back, so that it has no order.
pub fn setbacks(seed: u64) -> String {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let mut among = |options: &[&'static str]| *options.choose(&mut random).unwrap();
    let (heading, won) = [("", "win"), ("", "win"), ("goal highest score", "score me - you; end")]
        [seed as usize % 3];
    // A field that is read at the end is no passenger.
    let won = if seed % 6 == 2 { "score me; end" } else { won };
    format!(
        "players 2
        {heading}
        position turn(me: 0 to 16, you: {yours}, pot: 0 to 8) {{
            if me >= 7 {{ {won} }}
            choose {{
                roll {{
                    let die = d6
                    if die == 1 {{ {setback} }}
                    if die == 2 {{ {bust} }}
                    if me + pot + die > 9 {{ {won} }}
                    goto turn(me, you, pot + die - 2)
                }}
                hold {guard} {{ pass turn(you, me + pot, 0) }}
                {other}
            }}
        }}
        start turn(0, 0, 0)",
        yours = among(&["0 to 16", "0 to 16", "-2 to 20", "0 to 30"]),
        setback = among(&[
            "pass turn(you, 0, 0)",
            "pass turn(you, me // 2, 0)",
            "pass turn(you, max(0, me - 1), 1)"
        ]),
        bust = among(&["pass turn(you, me, 0)", "pass turn(you, me, 0)", "goto turn(me, you, 0)"]),
        guard = among(&["if pot > 0", "if pot > 0", ""]),
        other = among(&[
            "",
            "",
            "",
            "wait if me == 3 { goto turn(me, you, pot) }",
            "slip if me == 4 and pot == 2 { pass turn(you, 17, 0) }",
            "slip if me == 4 and pot == 7 { pass turn(you, 17, 0) }",
        ]),
    )
}
