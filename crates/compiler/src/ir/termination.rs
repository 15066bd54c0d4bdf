//! Proves that play cannot come back to a position of some rules, by size-change termination.
//!
//! Among rules that lead to each other, it looks for one field of each whose size no step raises, or none lowers.
//! A step that does change that size is on no cycle. Without those steps it looks again.

use std::cmp::Ordering;
use std::collections::{BTreeSet, HashMap};

use bestchance_lang::program::{LocalId, Operation};
use bestchance_lang::{Collection, Type};

use super::flow::for_each_statement;
use super::tree::{Clause, Expr, ExprKind, Function, Rule, Statement};

/// With more steps, nothing is proved.
const MOST_STEPS: usize = 256;
/// How many calls within each other are looked into.
const MOST_CALLS: usize = 3;

/// How a size compares with an earlier one.
#[derive(Clone, Copy)]
struct Change {
    /// The only way in which it can differ.
    way: Ordering,
    /// Whether it does differ.
    is_strict: bool,
}

struct Step {
    from: usize,
    to: usize,
    /// For each field of the successor: the field that it follows from, and how, if that is known.
    fields: Vec<Option<(usize, Change)>>,
}

/// What is known of the locals of one rule or function.
struct Reader<'a> {
    functions: &'a [Function],
    fields: usize,
    values: HashMap<LocalId, &'a Expr>,
    /// The sequence that each argument of a move is an item of.
    sources: HashMap<LocalId, &'a Expr>,
}

/// A sequence, and the conditions that are known to hold where a part of it is looked for.
#[derive(Clone, Copy)]
struct Whole<'w, 'a> {
    local: usize,
    conditions: &'w [&'a Expr],
    calls: usize,
}

impl<'a> Reader<'a> {
    /// That of `body`, whose first locals are so many `fields` or parameters.
    fn new(functions: &'a [Function], fields: usize, body: &'a [Statement]) -> Self {
        let (mut values, mut sources) = (HashMap::new(), HashMap::new());
        for_each_statement(body, &mut |statement| match statement {
            Statement::Let(local, value) if !value.rolls => _ = values.insert(*local, value),
            Statement::Choose(choose) => {
                for clause in choose.moves.iter().flat_map(|it| &it.clauses) {
                    if let Clause::For(local, source) = clause {
                        sources.insert(*local, source);
                    }
                }
            }
            _ => {}
        });
        Self { functions, fields, values, sources }
    }

    /// `expr`, or the value of the `let` that it reads.
    fn resolved(&self, expr: &'a Expr) -> &'a Expr {
        expr.local().and_then(|it| self.values.get(&it)).map_or(expr, |it| self.resolved(it))
    }

    fn field(&self, expr: &'a Expr) -> Option<usize> {
        Some(self.resolved(expr).local()?.0).filter(|&field| field < self.fields)
    }

    /// The items of `expr`, if it lists them.
    fn listed(&self, expr: &'a Expr) -> &'a [Expr] {
        match &self.resolved(expr).kind {
            ExprKind::Apply(Operation::Gather, items) => items,
            ExprKind::Apply(Operation::Convert, from) => self.listed(&from[0]),
            _ => &[],
        }
    }

    /// Whether every item of `expr` is one of the `whole`.
    fn is_part(&self, expr: &'a Expr, whole: Whole<'_, 'a>) -> bool {
        let is_member = |item: &'a Expr| {
            whole.conditions.iter().any(|it| match &it.kind {
                ExprKind::Apply(Operation::In, pair) => {
                    item.local().is_some()
                        && pair[0].local() == item.local()
                        && self.field(&pair[1]) == Some(whole.local)
                }
                _ => false,
            })
        };
        match &self.resolved(expr).kind {
            ExprKind::Local(local) => local.0 == whole.local,
            ExprKind::If(parts) => parts[1..].iter().all(|it| self.is_part(it, whole)),
            ExprKind::Apply(Operation::Without | Operation::Convert, from) => self.is_part(&from[0], whole),
            ExprKind::Apply(Operation::Gather, items) => items.iter().all(is_member),
            ExprKind::Generate(clauses, item) => clauses.iter().any(|clause| {
                matches!(clause, Clause::For(own, source) if item.local() == Some(*own) && self.is_part(source, whole))
            }),
            ExprKind::Call(id, arguments) if whole.calls < MOST_CALLS => {
                let body = &self.functions[id.0].body;
                let inner = Self::new(self.functions, arguments.len(), body);
                let gives_part = |local| {
                    inner.returns_parts(body, Whole { local, conditions: &[], calls: whole.calls + 1 })
                };
                !body.iter().any(|it| it.holds(|it| matches!(it, Statement::Assign(..))))
                    && (0..arguments.len()).any(|at| self.is_part(&arguments[at], whole) && gives_part(at))
            }
            _ => false,
        }
    }

    /// Whether all that `block` returns are parts of the `whole`.
    fn returns_parts(&self, block: &'a [Statement], whole: Whole<'_, 'a>) -> bool {
        block.iter().all(|statement| match statement {
            Statement::Return(value) => self.is_part(value, whole),
            Statement::If(condition, then, otherwise) => {
                let conditions = &[whole.conditions, &[condition]].concat();
                self.returns_parts(then, Whole { conditions, ..whole })
                    && self.returns_parts(otherwise, whole)
            }
            other => other.blocks().into_iter().all(|inner| self.returns_parts(inner, whole)),
        })
    }

    fn change(&self, expr: &'a Expr) -> Option<(usize, Change)> {
        if let Some(field) = self.field(expr) {
            return Some((field, Change { way: Ordering::Equal, is_strict: false }));
        }
        let ExprKind::Apply(operation, operands) = &self.resolved(expr).kind else { return None };
        let (field, other) = (self.field(operands.first()?)?, operands.get(1)?);
        let is_member = |item: &'a Expr| {
            let source = self.resolved(item).local().and_then(|it| self.sources.get(&it));
            source.is_some_and(|it| {
                self.is_part(it, Whole { local: field, conditions: &[], calls: 0 })
            })
        };
        let (way, is_strict) = match (operation, &self.resolved(other).kind) {
            (Operation::Add, ExprKind::Literal(it)) if expr.ty == Type::Int => {
                (it.int().cmp(&0), it.int() != 0)
            }
            (Operation::Subtract, ExprKind::Literal(it)) if expr.ty == Type::Int => {
                (0.cmp(&it.int()), it.int() != 0)
            }
            (Operation::Without, _) => (Ordering::Less, self.listed(other).iter().any(is_member)),
            (Operation::Join, _) => {
                let may_repeat = expr.ty.collection() != Some(Collection::Set);
                (Ordering::Greater, may_repeat && !self.listed(other).is_empty())
            }
            _ => return None,
        };
        Some((field, Change { way, is_strict }))
    }
}

fn steps(rules: &[Rule], functions: &[Function]) -> Vec<Step> {
    let mut steps = Vec::new();
    for (from, rule) in rules.iter().enumerate() {
        let reader = Reader::new(functions, rule.fields.len(), &rule.body);
        for_each_statement(&rule.body, &mut |statement| {
            if let Statement::Goto(goto) = statement {
                let fields = goto.fields.iter().map(|it| reader.change(it)).collect();
                steps.push(Step { from, to: goto.rule.0, fields });
            }
        });
    }
    steps
}

/// The rules that `steps` lead to from `start`, with itself.
fn reached(steps: &[Step], start: usize) -> BTreeSet<usize> {
    let (mut all, mut waiting) = (BTreeSet::from([start]), vec![start]);
    while let Some(rule) = waiting.pop() {
        waiting
            .extend(steps.iter().filter(|it| it.from == rule && all.insert(it.to)).map(|it| it.to));
    }
    all
}

/// The places of the `steps` that change a size, which begins as this `field` of that `rule`, and which none of
/// those that can follow moves but in one `way`. Each of the steps lies on a cycle of rules.
fn strict_steps(
    steps: &[Step],
    (rule, field): (usize, usize),
    way: Ordering,
) -> Option<Vec<usize>> {
    let (mut measures, mut waiting, mut strict) =
        (HashMap::from([(rule, field)]), vec![rule], Vec::new());
    while let Some(rule) = waiting.pop() {
        for (place, step) in steps.iter().enumerate().filter(|it| it.1.from == rule) {
            let follows = |at: &usize| {
                step.fields[*at].is_some_and(|(from, it)| {
                    from == measures[&rule] && (it.way.is_eq() || it.way == way)
                })
            };
            let known = measures.get(&step.to).copied();
            let at = (0..step.fields.len())
                .filter(follows)
                .find(|&at| known.is_none_or(|it| it == at))?;
            waiting.extend(measures.insert(step.to, at).is_none().then_some(step.to));
            strict.extend(step.fields[at].filter(|it| it.1.is_strict).map(|_| place));
        }
    }
    Some(strict).filter(|it| !it.is_empty())
}

/// For each of the `rules`, as they are written, whether its positions are proved to lie on no cycle.
pub(super) fn are_acyclic(rules: &[Rule], functions: &[Function]) -> Vec<bool> {
    let mut steps = steps(rules, functions);
    if steps.len() > MOST_STEPS {
        return vec![false; rules.len()];
    }
    loop {
        let mut returns =
            Vec::from_iter(steps.iter().map(|it| reached(&steps, it.to).contains(&it.from)))
                .into_iter();
        steps.retain(|_| returns.next() == Some(true));
        let starts = BTreeSet::from_iter(
            steps.iter().flat_map(|step| step.fields.iter().flatten().map(|it| (step.from, it.0))),
        );
        let ways = [Ordering::Less, Ordering::Greater];
        let Some(strict) = starts
            .into_iter()
            .find_map(|it| ways.into_iter().find_map(|way| strict_steps(&steps, it, way)))
        else {
            return Vec::from_iter(
                (0..rules.len()).map(|rule| steps.iter().all(|it| it.from != rule)),
            );
        };
        let mut places = 0..;
        steps.retain(|_| places.next().is_some_and(|place| !strict.contains(&place)));
    }
}
