//! Random rules that are dense in what one pass rewrites.

use std::sync::Arc;

use bestchance_lang::{Program, Source, check};
use bestchance_solver::Budget;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

pub fn checked(rules: &str) -> Arc<Program> {
    let program = check(&Source::file("dense.game", rules), &[], &Budget::unlimited());
    Arc::new(program.unwrap_or_else(|error| panic!("{error}")))
}

/// Each symbol, with its alternatives apart by ` | `.
type Grammar = [(&'static str, &'static str)];

/// Writes each `<symbol>` of `text` out at random.
fn expand(text: &str, grammar: &Grammar, random: &mut impl Rng) -> String {
    let next = grammar.iter().filter_map(|rule| Some((text.find(rule.0)?, rule))).min();
    let Some((place, (symbol, options))) = next else { return text.to_owned() };
    let option = *Vec::from_iter(options.split(" | ")).choose(random).unwrap();
    let own = expand(option.trim(), grammar, random);
    format!("{}{own}{}", &text[..place], expand(&text[place + symbol.len()..], grammar, random))
}

fn rules(seed: u64, text: &str, grammar: &Grammar) -> String {
    expand(text, grammar, &mut Pcg64Mcg::seed_from_u64(seed))
}

pub fn pools(seed: u64) -> String {
    let text = "goal highest score
        fn odd() { return draw([-2, 0, 1, 1, 4, 9]) }
        fn totals(a) {
            let ds = <dice>
            <early>
            return <total> + 100 * <total>
        }
        position p(a: 0 to 3) {
            <turn>
            if a == 3 { end }
            goto p(a + 1)
        }
        start p(0)";
    let grammar = [
        ("<turn>", "score totals(a) | let ds = <dice>; score <total> | let ds = <dice>; if <test> { score <total> }
             | let ds = <dice>; let b = <total>; if b > 4 { score <total> } else { score b }
             | let ds = <dice>; choose { x { score <total> }; y { score 3 } }
             | let list = [odd() for i in 1 to a]; score count(x > a for x in list) + 10 * sum(list)"),
        ("<early>", " | if <test> { return <total> } | if a == 0 { return 7 }"),
        ("<dice>", "dice(a, 7) | dice(3, 7) | dice(a, 7) | dice(4, 2 + a) | dice(2 * a - 1, 3) | dice(a, 7 * a)
             | bag([odd() for i in 1 to a]) | bag([d4 * d2 for i in 0 to min(a, 2)])"),
        ("<total>", "sum(ds) | len(ds) | count(<like> for x in ds) | sum(<part> for x in ds) | max(ds) | min(ds)
             | sum(<part> for x in ds if <like>) | max(<part> for x in ds) | ds[<rank>] | len(set(ds))
             | sum(ds[i] for i in <rank> to <rank>) | count(ds[i] > a for i in 0 to <rank>) | sum(ds[i] * i for i in 0 to a - 1)
             | sum(if a > 1 { ds[i] } else { 1 } for i in 0 to 2) | min(x for x in ds if x > 1) | count(<test> for k in 1 to 2)"),
        ("<test>", "1 in ds | a in ds | any(<like> for x in ds) | all(<like> for x in ds) | a > 1 | sum(ds) > 9"),
        ("<like>", "x > a | x == 1 | x % 2 == 0 | x in 2 to 4 | 6 // x > 1"),
        ("<part>", "x | x * x | -x | x + a | 12 // (x - 1) | [5, 0, 3, 3, 1, 8, 2, 2][x] | min(x, 3)"),
        ("<rank>", "0 | 0 | 1 | 2 | a - 1 | a - 1 | a | a - 2"),
    ];
    rules(seed, text, &grammar)
}

pub fn selections(seed: u64) -> String {
    let text = "goal highest score
        fn odd() { return draw([-2, 0, 1, 1, 4, 9]) }
        position p(a: 0 to 3) {
            let ds = <dice>
            <turn>
            if a == 3 { end }
            goto p(a + 1)
        }
        start p(0)";
    let grammar = [
        ("<turn>", "score <total> | score <total> + 100 * <total> | if a > 1 { score <total> }"),
        ("<dice>", "dice(a, 7) | dice(3, 7) | dice(4, 2 + a) | [odd() for i in 1 to 3] | bag([odd() for i in 1 to a])"),
        ("<total>", "sum(<picked>) | sum(<picked>) | sum(x * x for x in <picked>) | (<picked>)[0] | len(<picked>)
             | sum(highest(a, dice(3, 5))) | 3d5dh1"),
        ("<picked>", "highest(<rank>, ds) | lowest(<rank>, ds) | ds[<rank> to <rank>] | highest(2, ds) | ds[0 to 1]"),
        ("<rank>", "0 | 1 | 2 | 4 | a - 1 | a | len(ds) - 1"),
    ];
    rules(seed, text, &grammar)
}

pub fn series(seed: u64) -> String {
    let text = "players 2
        goal highest score
        fn pair(a) { let x = d2; return (x + a, x == d2) }
        fn f(a) {
            var total = <small>
            var seen = [a]
            <step>
            <step>
            <return>
        }
        position p(a: 0 to 4, b: -9 to 40) {
            if a > 2 { end }
            let x = <roll>
            let y = <roll>
            <line>
            <line>
            <last>
        }
        start p(0, 0)";
    let grammar = [
        ("<small>", "0 | a | d2"),
        ("<step>", "total += d3 | let t = d2; let u = d2; total += t * u | seen = seen + [d2] | total = max(total, d3)
             | for i in 1 to a + 1 { <round> } | for i in 1 to 2 for j in i to 2 if total < 4 { <round> }
             | for i in seen { var own = d2; own += i; total += own } | if d2 == 1 { total += d2; total *= d2 }
             | if total + d2 > 3 { return total } | for i in 1 to 3 if chance(1/3) { total += i }"),
        ("<round>", "total += d2 | let r = d3; if r == 1 { return total + i }; total += r | total += max(d2, d2) - i
             | if chance(1/2) { total += 6 // (3 - total) } | seen = [d2 + len(seen)]"),
        ("<return>", "return total | return total + sum(seen) | return total + d2 - len(seen) | if total != 5 { return seen[0] }"),
        ("<roll>", "d2 | d3 | d2 + d2 | f(a) | uniform(a, 2) | sum(dice(2, 2)) | pair(a)[0] | if a > 0 { d2 } else { 0 }"),
        ("<line>", "score d2 | score x | score -y | score x - d2 | let x = x + y | let y = x * d2 + a | let z = 4 // (x - 3)
             | if x == y { end } | if x > 1 and y > 1 { score 6 // (x + y - 5) } | let (y, same) = pair(a)
             | let ds = dice(2, 3); let x = count(d > a for d in ds) | let y = uniform(0, abs(x)) | score x / 2"),
        ("<last>", "goto p(a + 1, min(a + x + y, 3)) | pass p(a + 1, 0) | goto p(a + d2, a - x - d2) | end
             | choose { go { goto p(a + 1, 1) }; stay(k in 1 to 2) { score k * d2 + d2; score d2; end } }
             | score d2 + d2; choose { one { score x; end }; two { end } } | end with a = 9 // (x - 1)"),
    ];
    rules(seed, text, &grammar)
}

pub fn battle(seed: u64) -> String {
    let text = "<goal>
        position round(me: 1 to 2, it: 1 to 3, coins: bag[0 to 2] of 1 to 2) {
            choose {
                strike(kept in subsets(coins)) {
                    let left = it - <hit>
                    <blow>
                    let life = me - <hit> * <hit>
                    if life < 1 { <lose> }
                    <next>
                }
                <other>
            }
        }
        start round(2, 3, [1, 2])";
    let mut grammar = vec![
        ("<hit>", "uniform(0, 6) // 6 | uniform(0, 5) // 4 | uniform(0, 7) // 4"),
        ("<blow>", "if left < 1 { <win> } | if left < 1 { <win> } | if left < 1 { <win> } | if left < 0 { <win> }"),
        ("<next>", "goto round(life, left, kept) | <pass> round(life, left, []) | <pass> round(min(2, left), life, kept)
             | if len(kept) == 1 { goto round(2, left, [d2]) }; goto round(life, left, kept - [1])"),
        ("<other>", " | wait { <pass> round(me, it, coins) } | flee { <lose> }"),
    ];
    grammar.extend(match seed / 2 % 3 {
        0 => [("<goal>", ""), ("<win>", "win with it = 0"), ("<lose>", "lose"), ("<pass>", "goto")],
        1 => [("<goal>", "players 2"), ("<win>", "win"), ("<lose>", "lose"), ("<pass>", "pass")],
        _ => [
            ("<goal>", "goal highest score"),
            ("<win>", "score me; end"),
            ("<lose>", "score -it; end"),
            ("<pass>", "goto"),
        ],
    });
    rules(seed, text, &grammar)
}

pub fn odds(seed: u64) -> String {
    let text = "goal highest score
        const n = 9
        position p(b: 1 to 3, k: 0 to 12) {
            <guard>
            <roll>
            <roll>
            if b == 3 { end }
            goto p(b + 1, k)
        }
        start p(1, uniform(0, 12))";
    let grammar = [
        ("<guard>", " | if k > n { end } | if k == 0 or k > n { end } | if k == 0 or k > n { end }"),
        ("<roll>", "if chance(<share>) { <then> } | let q = <share>; if chance(q) { <then> }; if chance(1 - q) { <then> }
             | let q = <share>; let r = q * q; if b > 1 { if chance(r) { <then> } } | let q = <share>; score q; if chance(q) { <then> }
             | let x = draw([3, 1, 2], [<count>, <count>, <count>]); if x < 3 { score x; <then> }
             | let w = [<count>, <count>]; if draw([0, 1], w) == 1 { <then> } | score draw([1, 1, 5], [<count>, 1, <count>])
             | let x = uniform(<low>, <high>); if <compared> { <then> }; if <compared> { <then> }
             | if uniform(<low>, <high>) <= <count> { <then> }
             | let x = uniform(1, 40); if x > k { choose { one { end }; two { score 1; end } } }"),
        ("<share>", "k / n | (n - k) / n | k / (k + b) | b / (k + b) | 2 * k / 25 | 1 - k / 12 | 0.3 * k / n + 1/2 | 1 / k
             | (0 - k) / (0 - n) | (k - 4) / (k - 5) | k * k / 144 | k * b / 36 | (k / 12) / (b / 1) | min(k, 5) / 7 | (1 / (k - 7)) * 0"),
        ("<count>", "k | n - k | b | 0 | 3 * k | k - 2 | 24 - 2 * k | k * b | k // 2"),
        ("<low>", "1 | 1 | k | -3"),
        ("<high>", "40 | 3 * k + 1 | 36 + b | 40 - 3 * k"),
        ("<compared>", "x <= <count> | x < <count> | <count> >= x | x == <count> | x in b to <count> | x > 12 // k | x + 1 > k"),
        ("<then>", "score 1; end | goto p(b, max(0, k - 1)) | score b; goto p(b, k) | goto p(b, k) | score 2"),
    ];
    rules(seed, text, &grammar)
}

pub fn windows(seed: u64) -> String {
    let text = "goal lowest score
        position square(at: -4 to 40) {
            score 1
            <turn>
        }
        start square(-4)";
    let grammar = [
        ("<turn>", "<spin> | <spin> | choose { spin { <spin> }; walk if at < 3 { goto square(at + 1) } }
             | if d2 == 1 { <spin> }; end"),
        ("<spin>", "let next = at + <roll>; if next not in -4 to 3 { <off> }; <on>; goto square(next)
             | let x = <roll>; if at + x > 3 { <off> }; goto square(at + x)
             | let next = at - <roll>; if next < -4 or next > 3 { <off> }; goto square(next)
             | let next = <roll>; if next > 3 { score next; end }; <on>; goto square(next)
             | let x = <roll>; if at + x > 3 { score x; end }; goto square(at + x)"),
        ("<roll>", "uniform(0, 130) | uniform(1, 150) | uniform(1, 128) | uniform(0, 125 + at * at) | uniform(-2, 140)
             | uniform(0, 50 * (3 - at)) | uniform(1, 50 * (3 - at))"),
        ("<off>", "end | score 2; end | if chance(1/3) { goto square(-4) }; end"),
        ("<on>", "score 0 | if next == 2 { goto square(-3) } | score next * next | score 6 // (next - 1) + 6"),
    ];
    rules(seed, text, &grammar)
}

pub fn products(seed: u64) -> String {
    let text = "<goal>
        fn hits(n) { return if n > 11 { uniform(0, n) } else { d2 } }
        fn after(men, lost) { return (max(0, men - lost), lost > men) }
        position battle(a: 0 to 13, d: 0 to 12) {
            if a < 11 { <lose> }
            if d < 11 { <win> }
            <turn>
        }
        start battle(13, 12)";
    let mut grammar = vec![
        ("<turn>", "<fight> | choose { fight { <fight> }; flee if a < 13 { goto battle(a - 1, d) } }"),
        ("<fight>", "goto battle(<mine>, <theirs>) | let x = hits(d); let y = hits(a); goto battle(max(0, a - x), max(0, d - y))
             | let x = hits(d); let y = hits(a); let (left, is_routed) = after(a, x); if is_routed { <lose> }; goto battle(left, max(0, d - y))
             | let left = <mine>; let theirs = <theirs>; if theirs == 0 { <win> }; goto battle(left, theirs)
             | let left = <mine>; let theirs = <theirs>; if left == theirs { <win> }; goto battle(left, theirs)"),
        ("<mine>", "max(0, a - hits(d)) | max(0, a - hits(d)) | max(0, a - hits(d)) | a - hits(d) - 1"),
        ("<theirs>", "max(0, d - hits(a)) | max(0, d - (hits(a) + 1) // 2) | max(0, d - hits(a)) | d - hits(a)"),
    ];
    grammar.extend(match seed / 2 % 2 {
        0 => [("<goal>", ""), ("<win>", "win"), ("<lose>", "lose")],
        _ => [
            ("<goal>", "goal highest score"),
            ("<win>", "score a; end"),
            ("<lose>", "score -d; end"),
        ],
    });
    rules(seed, text, &grammar)
}

/// Games of dice that are kept, and boxes that are filled.
pub fn cards(seed: u64) -> String {
    let text = "goal <goal> score
        fn allowed(open, face) { <allowed> }
        position card(open: set of 1 to 5, total: 0 to 9) {
            if <done> { score total; end }
            goto rolled(open, total, dice(3, 2), <tries>)
        }
        position rolled(open: set of 1 to 5, total: 0 to 9, hand: bag[3] of 1 to <high>, tries: 0 to 3) {
            choose {
                keep(kept in subsets(hand)) if tries > 0 <some> { <throw> }
                fill(box in <boxes>) { let gain = <gain>; <fill> }
            }
        }
        start card(set([2, 5]), 0)";
    let grammar = [
        ("<goal>", "highest | highest | lowest"),
        ("<done>", "len(open) == 0 | len(open) == 0 | len(open) == 0 | len(open) == 0 | len(open) == 0 | len(open) == 0 | len(open) == 0 and total > 2"),
        ("<boxes>", "open | open | allowed(open, hand[0])"),
        ("<allowed>", "if face in open { return set([face]) }; return open
             | let low = open - [5]; return if len(low) > 0 { low } else { open }
             | return set(x for x in open if x == min(open) or x > face)"),
        ("<tries>", "1 | 2"),
        ("<high>", "4 | 5"),
        ("<some>", " | and len(kept) < 3"),
        ("<throw>", "goto rolled(open, total, kept + dice(3 - len(kept), 3), tries - 1)
             | let new = dice(3 - len(kept), 2); score -1/4; goto rolled(open, total, new + kept, tries - 1)
             | let all = kept + dice(3 - len(kept), 3); if sum(all) == 9 { end }; goto rolled(open, total, all, tries - 1)
             | goto rolled(open, total, kept + dice(3 - len(kept), 3), tries - 1)
             | goto rolled(open, total, dice(3 - len(kept), 4) + kept, 0) | goto rolled(open, total, kept + dice(3 - len(kept), 2), tries - 1)
             | goto rolled(open, total, kept + dice(max(2, 3 - len(kept)), 2), tries - 1)"),
        ("<gain>", "count(x == box for x in hand) | max(hand) | min(box, hand[2]) | 3 // hand[1]"),
        ("<fill>", "score gain; goto card(open - [box], min(9, total + gain)) | goto card(open - [box], total + gain)
             | score box * gain; if total + gain > 4 { end }; goto card(open - [box], total + gain)
             | goto card(open - [box], total + gain * d2 // 2) | goto card(if gain == 2 { open } else { open - [box] }, total)"),
    ];
    rules(seed, text, &grammar)
}

/// Games with a deck that is kept as counts.
pub fn decks(seed: u64) -> String {
    let text = "goal highest score
        fn highs(cards, from) { return count(card >= from for card in cards) }
        fn without(cards, card) { if card == 0 { return cards }; return cards - [card] }
        position play(deck: bag[<fewest> to 15] of -1 to 4, last: -2 to 5) {
            if len(deck) < <left> { score <reading>; end }
            <turn>
        }
        position rest(pile: bag[0 to <most>] of <lowest> to 4, last) {
            score <reading of pile>
            goto play(pile, last)
        }
        start play(<deck>, 0)";
    let grammar = [
        ("<fewest>", "0 | 0 | 0 | 3"),
        ("<left>", "0 | 1 | 3 | 4"),
        ("<most>", "15 | 15 | 18 | 14"),
        ("<lowest>", "-1 | -1 | -2 | 0"),
        ("<deck>", "[4, 4, 2, 0, -1] | [3, 3, 3, 1, 1, 0] | [4, 3, 2, 1, 0, -1] | [2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1]"),
        ("<turn>", "let card = draw(deck); score <reading>; <next> | let card = draw(deck - [last]); <next>
             | choose { take(card in deck) { score card * <reading>; <next> }; stop { end } }
             | let card = draw(deck); let other = draw(deck - [card]); score other; <next>
             | let card = draw(list(deck)); <next> | let card = max(deal(2, deck)); <next> | let card = deck[1]; <next>"),
        ("<next>", "goto play(deck - [card], card) | goto play(deck - [card, card, last], card) | goto rest(deck - [card], card)
             | goto play(without(deck, card) - [0], last) | goto play(if card > last { deck - [card] } else { deck - [card, 9] }, card)
             | goto play(deck - [x for x in deck if x >= card], card) | goto play(replace(deck, card, max(-1, card - 1)) - [-1], card)
             | goto play(deck - [card, 2] + [last], 0) | goto play([x for x in deck if x != card], card)"),
        ("<reading of pile>", "len(pile) | sum(pile) | highs(pile, last)"),
        ("<reading>", "len(deck) | sum(deck) | max(deck) | min(deck) | highs(deck, last) | count(x in deck for x in -3 to 6)
             | len(set(deck)) | count(deck == [2, 2] for x in 1 to 1) | sum(x * y for x in deck for y in deck if x > y)"),
    ];
    rules(seed, text, &grammar)
}
