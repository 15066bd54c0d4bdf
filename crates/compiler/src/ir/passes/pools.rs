//! Dice pools: where only some totals of many like dice are read, those are rolled in place of the dice.
//!
//! A total is a `sum`, `count`, `min`, `max` or `in` over all of the dice, or a sum over those of some ranks.

use bestchance_lang::program::{LocalId, Operation, Roll};
use bestchance_lang::{Collection, Span, Type};

use super::body::Body;
use crate::ir::extent::Extent;
use crate::ir::flow::{Locals, inputs, search, search_expr, set_in};
use crate::ir::tree::{Clause, Expr, ExprKind, Statement};

/// Dice that can fall in fewer ways are simply listed.
const FEWEST_THROWS: f64 = 64.0;
/// With more totals, there would be nearly as many outcomes as bags.
const MOST_TOTALS: usize = 8;
/// No sum of parts up to this size overflows.
const SAFE_PART: u64 = 1 << 32;

pub(super) fn apply(body: &mut Body, block: &mut Vec<Statement>) {
    let mut place = 0;
    while place < block.len() {
        match pooled(body, &block[place..]) {
            Some(rewritten) => drop(block.splice(place.., rewritten)),
            None => block[place].blocks_mut().into_iter().for_each(|inner| apply(body, inner)),
        }
        place += 1;
    }
}

fn is_bag(expr: &Expr) -> bool {
    expr.ty == Type::sequence(Collection::Bag, Type::Int)
}

/// Independent draws from one distribution of integers.
struct Dice {
    count: Expr,
    die: Expr,
    /// With fewer than one die: 0, or the fault that the roll has.
    none: Expr,
    /// Whether they are in a bag.
    are_sorted: bool,
}

impl Dice {
    fn of(draw: &Expr) -> Option<Self> {
        let (span, length) = (draw.span, |it: &Expr| {
            Expr::apply(Operation::Len, vec![it.clone()], Type::Int, it.span)
        });
        match &draw.kind {
            ExprKind::Roll(Roll::Dice, operands) => {
                let kind =
                    ExprKind::Roll(Roll::Uniform, vec![Expr::int(1, span), operands[1].clone()]);
                let die = Expr { kind, ty: Type::Int, span, rolls: true };
                Some(Self { count: operands[0].clone(), die, none: length(draw), are_sorted: true })
            }
            ExprKind::Apply(Operation::Convert, list) if is_bag(draw) => {
                Some(Self { are_sorted: true, ..Self::of(&list[0])? })
            }
            ExprKind::Generate(clauses, die) if die.rolls && die.ty == Type::Int => {
                let [Clause::For(round, rounds)] = &clauses[..] else { return None };
                let (count, die, none) = (length(rounds), (**die).clone(), Expr::int(0, span));
                (!inputs(&die).contains(round)).then_some(Self {
                    count,
                    die,
                    none,
                    are_sorted: false,
                })
            }
            _ => None,
        }
    }
}

/// What takes the place of `block`, if that begins with a roll of dice of which only totals are read.
fn pooled(body: &mut Body, block: &[Statement]) -> Option<Vec<Statement>> {
    let [Statement::Let(dice, draw), rest @ ..] = block else { return None };
    let Dice { count, die, none, are_sorted } = Dice::of(draw)?;
    let (late, span) = (set_in(block), draw.span);
    let is_free = !body.observed_in(block).contains(dice) && !set_in(rest).contains(dice);
    if !is_free || body.count([dice]) < FEWEST_THROWS {
        return None;
    }
    let mut out = Vec::new();
    let count = body.bind(count, &mut out);
    let face = body.temporary(Type::Int, body.locals[dice.0].extent.item());
    let ty = Type::Tuple(vec![Type::Int; MOST_TOTALS].into());
    let result = body.temporary(ty, Extent::Any);
    let mut pool =
        Pool { body, dice: *dice, face, count, result, late, are_sorted, totals: Vec::new() };
    let (mut rest, mut is_listed) = (rest.to_vec(), false);
    search(&mut rest, true, &mut |expr, is_sure| {
        is_listed |= expr.local() == Some(*dice);
        pool.replacement(expr, is_sure).map(|new| *expr = new).is_some()
    });
    if is_listed || pool.totals.len() > MOST_TOTALS {
        return None;
    }
    let roll = pool.roll(die, none, span);
    body.has_dropped_name |= body.locals[dice.0].rolled;
    out.push(Statement::Let(result, roll));
    out.append(&mut rest);
    Some(out)
}

struct Total {
    operation: Operation,
    /// What a die adds to it, from the face.
    part: Expr,
    /// The first and the last die that it takes, unless it takes all.
    ranks: Option<[Expr; 2]>,
    extent: Extent,
}

struct Pool<'b, 'a> {
    body: &'b mut Body<'a>,
    dice: LocalId,
    face: LocalId,
    count: Expr,
    /// The tuple of the totals.
    result: LocalId,
    /// The locals that cannot be read where the dice are rolled.
    late: Locals,
    are_sorted: bool,
    totals: Vec<Total>,
}

impl Pool<'_, '_> {
    fn is_dice(&self, expr: &Expr) -> bool {
        expr.local() == Some(self.dice)
    }

    /// Whether `expr` is the dice in a bag, which gives them ranks.
    fn is_ranked(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Apply(Operation::Convert, list) if is_bag(expr) => self.is_dice(&list[0]),
            _ => self.are_sorted && self.is_dice(expr),
        }
    }

    /// `expr`, with the count of the dice in place of their length.
    fn by_count(&self, expr: &Expr) -> Expr {
        let mut expr = expr.clone();
        search_expr(&mut expr, false, &mut |it, _| {
            let is_length =
                matches!(&it.kind, ExprKind::Apply(Operation::Len, of) if self.is_dice(&of[0]));
            is_length.then(|| *it = self.count.clone()).is_some()
        });
        expr
    }

    /// The list `[dice[rank] for rank in first to last]` item by item, if it has a few known ranks.
    fn few_ranks(&mut self, list: &Expr, is_sure: bool) -> Option<Expr> {
        let ExprKind::Generate(clauses, item) = &list.kind else { return None };
        let ([Clause::For(rank, ranks)], ExprKind::Apply(Operation::Index, operands)) =
            (&clauses[..], &item.kind)
        else {
            return None;
        };
        let ExprKind::Apply(Operation::Range, ends) = &ranks.kind else { return None };
        (self.is_ranked(&operands[0]) && operands[1].local() == Some(*rank)).then_some(())?;
        let [first, last] = [0, 1].map(|end| {
            let end = self.by_count(&ends[end]);
            let (low, high) = self.body.extent(&end).ends();
            (low == high && self.body.is_harmless(&end)).then_some(low)
        });
        let (first, last) = (first?, last?);
        (last.checked_sub(first)? < MOST_TOTALS as i64).then_some(())?;
        let items = (first..=last).map(|rank| {
            let operands = vec![operands[0].clone(), Expr::int(rank, item.span)];
            self.replacement(
                &Expr::apply(Operation::Index, operands, Type::Int, item.span),
                is_sure,
            )
        });
        Some(Expr::apply(
            Operation::Gather,
            items.collect::<Option<_>>()?,
            list.ty.clone(),
            list.span,
        ))
    }

    /// Whether `expr` may be evaluated where the dice are rolled.
    fn is_early(&mut self, expr: &Expr, is_sure: bool) -> bool {
        !expr.rolls
            && inputs(expr).is_disjoint(&self.late)
            && (is_sure || self.body.is_harmless(expr))
    }

    /// `expr` in terms of the totals, if it is one.
    fn replacement(&mut self, expr: &Expr, is_sure: bool) -> Option<Expr> {
        use Operation::{Equal, In, Index, Len, Max, Min, Sum};
        let (ExprKind::Apply(operation, operands), span) = (&expr.kind, expr.span) else {
            return self.few_ranks(expr, is_sure);
        };
        let face = self.body.read(self.face, span);
        match (*operation, &operands[..]) {
            (Len, [dice]) if self.is_dice(dice) => Some(self.count.clone()),
            (In, [item, dice]) if self.is_dice(dice) => {
                let is_item = Expr::apply(Equal, vec![face, item.clone()], Type::Bool, span);
                self.is_early(item, is_sure).then_some(())?;
                Some(self.total(Max, is_item, None, (expr, is_sure))?.exceeds(Expr::int(0, span)))
            }
            (Index, [dice, rank]) if self.is_ranked(dice) => {
                self.ranked([rank, rank], face, span, (expr, is_sure))
            }
            (Sum | Min | Max, [items]) if expr.ty == Type::Int => {
                let ExprKind::Generate(clauses, part) = &items.kind else {
                    self.is_dice(items).then_some(())?;
                    return self.over_all(*operation, face, (expr, is_sure));
                };
                let (Clause::For(item, source), filters) = clauses.split_first()? else {
                    return None;
                };
                if !self.is_dice(source) {
                    (*operation == Sum && filters.is_empty()).then_some(())?;
                    return self.over_ranks((*item, source), part, (expr, is_sure));
                }
                let mut part = (**part).clone();
                for filter in filters.iter().rev() {
                    let (Clause::If(filter), Sum) = (filter, operation) else { return None };
                    part = filter.clone().picks(part, Expr::int(0, span));
                }
                search_expr(&mut part, false, &mut |it, _| {
                    (it.local() == Some(*item)).then(|| *it = face.clone()).is_some()
                });
                self.over_all(*operation, part, (expr, is_sure))
            }
            _ => None,
        }
    }

    fn over_all(&mut self, operation: Operation, part: Expr, whole: (&Expr, bool)) -> Option<Expr> {
        let (total, span) = (self.total(operation, part, None, whole)?, whole.0.span);
        if operation == Operation::Sum {
            return Some(total);
        }
        let of_nothing =
            Expr::apply(operation, vec![Expr::blank(&Expr::integers(), span)], Type::Int, span);
        Some(self.count.clone().exceeds(Expr::int(0, span)).picks(total, of_nothing))
    }

    /// The sum of `part` for each `rank` of `source`, if that is a range and only picks dice.
    fn over_ranks(
        &mut self,
        (rank, source): (LocalId, &Expr),
        part: &Expr,
        whole: (&Expr, bool),
    ) -> Option<Expr> {
        let ExprKind::Apply(Operation::Range, ends) = &source.kind else { return None };
        let (mut part, mut indexing) = (part.clone(), None);
        search_expr(&mut part, true, &mut |it, is_sure| {
            let ExprKind::Apply(Operation::Index, operands) = &it.kind else { return false };
            let picks = self.is_ranked(&operands[0]) && operands[1].local() == Some(rank);
            indexing = indexing.or((picks && is_sure).then_some(it.span));
            picks.then(|| *it = self.body.read(self.face, it.span)).is_some()
        });
        self.ranked([&ends[0], &ends[1]], part, indexing?, whole)
    }

    /// The sum of `part` over the dice of these ranks. One that no die has is a fault of the `indexing`.
    fn ranked(
        &mut self,
        [first, last]: [&Expr; 2],
        part: Expr,
        indexing: Span,
        whole: (&Expr, bool),
    ) -> Option<Expr> {
        let (first, last) = (&self.by_count(first), &self.by_count(last));
        (self.is_early(first, whole.1) && self.is_early(last, whole.1)).then_some(())?;
        let total = self.total(Operation::Sum, part, Some([first.clone(), last.clone()]), whole)?;
        let (int, count) = (|value| Expr::int(value, indexing), || self.count.clone());
        let fault = |rank| {
            let items =
                Expr::apply(Operation::Range, vec![int(1), count()], Expr::integers(), indexing);
            Expr::apply(Operation::Index, vec![items, rank], Type::Int, indexing)
        };
        let too_far = first.clone().exceeds(count()).picks(first.clone(), count());
        let checked = count().exceeds(last.clone()).picks(total, fault(too_far));
        let checked = int(0).exceeds(first.clone()).picks(fault(first.clone()), checked);
        Some(first.clone().exceeds(last.clone()).picks(int(0), checked))
    }

    /// Adds the total that stands for `whole`, unless finding it at the roll could fail where `whole` does not.
    fn total(
        &mut self,
        operation: Operation,
        part: Expr,
        ranks: Option<[Expr; 2]>,
        (whole, is_sure): (&Expr, bool),
    ) -> Option<Expr> {
        let is_safe =
            operation != Operation::Sum || self.body.extent(&part).magnitude() <= SAFE_PART;
        (self.is_early(&part, is_sure && ranks.is_none()) && (is_safe || is_sure)).then_some(())?;
        let extent = self.body.extent(whole).or(&Extent::Ints(0, 0));
        self.totals.push(Total { operation, part, ranks, extent });
        let place = (self.totals.len() - 1) % MOST_TOTALS;
        Some(self.body.read(self.result, whole.span).part(place))
    }

    /// The draw of the totals.
    fn roll(self, die: Expr, none: Expr, span: Span) -> Expr {
        let Self { body, face, count, result, totals, .. } = self;
        let int = |value| Expr::int(value, span);
        let has_ranks = totals.iter().any(|total| total.ranks.is_some());
        let mut parts = vec![if has_ranks { body.read(face, span) } else { int(0) }];
        let (mut operations, mut ranks, mut extents) = (Vec::new(), Vec::new(), Vec::new());
        for total in totals {
            parts.push(total.part);
            operations.push(total.operation);
            ranks.extend(total.ranks.unwrap_or([int(0), int(i64::MAX)]));
            extents.push(total.extent);
        }
        let zeros = std::iter::once(none).chain(std::iter::repeat_with(|| int(0)));
        let zeros = Expr::tuple(zeros.take(operations.len().max(1)).collect(), span);
        body.locals[result.0].extent = Extent::Parts(extents.into());
        let die = body.outline(vec![Statement::Let(face, die)], Expr::tuple(parts, span)).1;
        let ranks = Expr::apply(Operation::Gather, ranks, Expr::integers(), span);
        let kind = ExprKind::Pool(operations, Box::new([count.clone(), die.distribution(), ranks]));
        let pool = Expr { kind, ty: zeros.ty.clone(), span, rolls: true };
        count.exceeds(int(0)).picks(pool, zeros)
    }
}
