//! Writes rules files that no careful author would: most are refused, and the rest are strange.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use crate::generator::{self, Choices};

/// Each `_` stands for any expression, whatever its type.
const FORMS: &str = "_ + _; _ - _; _ * _; _ / _; _ // _; _ % _; -_; _ == _; _ < _; _ in _; \
    _ not in _; _ and _; not _; _ to _; _[_]; _[0]; _.a; [_]; [_, _]; (_, _); {a: _}; \
    if n > 0 { _ } else { _ }; if d2 > 1 { _ } else { _ }; [_ for n in _]; [n for n in _ if _]; \
    [n for (n, none) in _]; [d2 for k in _]; len(_); sum(_); min(_); max(_, _); count(_); any(_); \
    all(_); abs(_); floor(_); set(_); bag(_); list(_); subsets(_); replace(_, _, _); dice(_, _); \
    uniform(_, _); chance(_); same(_); either(_, _); grid[_]; draw(_); draw(_, _); deal(_, _); \
    reverse(_); transpose(_); [[n, _], [_, n]]; changed(_, _); grown(_); poked(_, _)";
const ATOMS: &str = "n; n; 0; 1; -1; 1/2; d2; 0d2; true; \"a\"; up; way; grid; none; pair; some; \
    []; []; [[]]; set([]); bag([]); [1/2]; [true]; ([], 1); {a: []}";
const USES: &str = "score _; score len(_); score len(set([_, _])); if _ { score 1 }; \
    if _ == _ { score 1 }; let (a, b) = _; choose { m(k in _) { score count([k == _]) } }; \
    both choose { m(j in _)\n m(k in _) }\n if j == k { score 1 }";

fn pick(rng: &mut Pcg64, options: &'static str) -> &'static str {
    options.split("; ").collect::<Vec<_>>().choose(rng).unwrap()
}

fn fill(rng: &mut Pcg64, form: &str, depth: usize) -> String {
    let mut pieces = form.split('_');
    let first = pieces.next().unwrap().to_owned();
    pieces.fold(first, |text, piece| {
        let options = if depth == 0 || rng.random_bool(0.4) { ATOMS } else { FORMS };
        let inner = pick(rng, options);
        format!("{text}({}){piece}", fill(rng, inner, depth.saturating_sub(1)))
    })
}

/// One statement whose expressions are put together with no regard to their types.
pub fn untyped_rules(seed: u64) -> String {
    let rng = &mut Pcg64::seed_from_u64(seed);
    let form = pick(rng, USES);
    format!(
        "players 2; goal highest score
words way {{ up, down }}
table grid {{ a\nup 1\ndown 2 }}
fn same(x) {{ return x }}
fn either(x, y) {{ if chance(1/2) {{ return x }}; return y }}
fn changed(x, y) {{ var z = x; for k in 1 to 2 {{ z = y }}; return z }}
fn grown(xs) {{ var all = []; for x in xs {{ all += [x] }}; return all }}
fn poked(xs, y) {{ var z = xs; if len(z) > 0 {{ z[0][0] = y }}; return z }}
position p(n: 0 to 1, none: list[0], pair: bag[2] of 0 to 2, some: set of 0 to 2) {{
{}
if n == 0 {{ end }}
goto p(0, none, [0, 0], set([]))
}}
start p(1, [], [1, 2], set([0, 2]))
",
        fill(rng, form, 3)
    )
}

/// Well-formed rules with a few characters dropped, doubled or moved, or with their end cut off.
pub fn damaged_rules(seed: u64) -> String {
    let mut rng = Pcg64::seed_from_u64(seed);
    let mut text = generator::rules(seed, Choices::AlsoHidden);
    let [from, to] = [(); 2].map(|()| rng.random_range(0..text.len()));
    let part = from..text.len().min(from + rng.random_range(1..12));
    match rng.random_range(0..4) {
        0 => text.truncate(from),
        1 => text.replace_range(part, ""),
        2 => text.replace_range(part, ["é", "\r", "\"", "#", "\n"].choose(&mut rng).unwrap()),
        _ => text.insert_str(to, &text.clone()[part]),
    }
    text
}
