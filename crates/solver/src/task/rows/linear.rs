//! A quicker [kernel](super::kernel) for runs whose weights drift, if each move is a roll with scores and nothing else.
//!
//! Such a run is backed up one position at a time, and each mostly waits for the one before. So a move is multiplied out
//! into one weighted sum of its leaves, in which the cells of its own row come last.

use std::ops::Range;

use super::drift::Drift;
use super::kernel::{Kernel, Place, Source};
use super::turns::{Home, Leaf};
use crate::backup::operators::Operator;
use crate::backup::shape::Shape;
use crate::number::lanes::{self, Best, Dot, Mean};
use crate::number::unit::{Ends, Unit, Vectored};

/// A leaf of a move, and the place of its weight. One that no roll leads to has none.
#[derive(Clone, Copy)]
struct Term {
    leaf: usize,
    weight: Option<usize>,
    is_score: bool,
}

struct Move {
    /// Where its terms end.
    end: usize,
    /// Without a score other than 0 it is a mean, which keeps exact values exact.
    scores: bool,
    relative_error: f64,
    widening: Ends,
}

/// A turn, multiplied out.
#[derive(Default)]
pub(super) struct LinearForms<'a> {
    terms: Vec<Term>,
    /// The terms of the operations that no other has taken yet.
    pending: Vec<Range<usize>>,
    /// For each term, its leaf and the place of its weight.
    sources: Vec<(Source<'a>, usize)>,
    moves: Vec<Move>,
    maximises: bool,
}

impl<'a> LinearForms<'a> {
    /// Makes these the forms of a turn of `row`, and tells whether it has any.
    pub fn make(
        &mut self,
        shape: &Shape<f64>,
        (leaves, sources): (&[Leaf], &[Source<'a>]),
        row: u32,
    ) -> bool {
        if shape.weights.iter().any(|&it| it < lanes::LEAST_WEIGHT)
            || self.distribute(shape).is_none()
        {
            return false;
        }
        self.sources.clear();
        self.moves.clear();
        for own in self.pending.drain(..) {
            let terms = &mut self.terms[own];
            // A sum that no roll weighs is exact where it can be, which a dot product is not.
            if terms.len() > 1 && terms.iter().all(|term| term.weight.is_none()) {
                return false;
            }
            terms.sort_by_key(|term| {
                (leaves[term.leaf].home, leaves[term.leaf].index) == (Home::Own, row)
            });
            let source =
                |term: &Term| (sources[term.leaf], term.weight.unwrap_or(shape.weights.len()));
            self.sources.extend(terms.iter().map(source));
            self.moves.push(Move {
                end: self.sources.len(),
                scores: terms.iter().any(|it| {
                    it.is_score && !matches!(sources[it.leaf].place, Place::Fixed([0.0, 0.0]))
                }),
                relative_error: lanes::relative_error(terms.len() as f64),
                widening: lanes::widening(terms.len()),
            });
        }
        true
    }

    /// Leaves the terms of each move pending, unless a roll lies within a roll, or a choice within anything.
    fn distribute(&mut self, shape: &Shape<f64>) -> Option<()> {
        let Self { terms, pending, maximises, .. } = self;
        terms.clear();
        pending.clear();
        let mut weights = 0..shape.weights.len();
        for (place, operation) in shape.operations.iter().enumerate() {
            let (first, inner) = (terms.len(), pending.len() - operation.inner);
            let own = first..first + operation.leaves;
            terms.extend(own.clone().map(|leaf| Term {
                leaf,
                weight: None,
                is_score: operation.operator == Operator::Sum && leaf == first,
            }));
            let singles = own.clone().map(|term| term..term + 1);
            match operation.operator {
                Operator::Sum => {}
                Operator::Mean => {
                    for (outcome, weight) in
                        singles.chain(pending[inner..].iter().cloned()).zip(&mut weights)
                    {
                        terms[outcome]
                            .iter_mut()
                            .all(|term| term.weight.replace(weight).is_none())
                            .then_some(())?;
                    }
                }
                Operator::Max | Operator::Min if place + 1 == shape.operations.len() => {
                    *maximises = operation.operator == Operator::Max;
                    pending.extend(singles);
                    return Some(());
                }
                _ => return None,
            }
            let start = pending.get(inner).map_or(first, |it| it.start);
            pending.truncate(inner);
            pending.push(start..own.end);
        }
        Some(())
    }
}

pub(super) struct Linear<'a> {
    pub kernel: Kernel<'a>,
    pub forms: &'a LinearForms<'a>,
    pub drifts: &'a [Drift],
    /// A copy of those of the shape, and then 1.
    pub weights: &'a mut [f64],
}

impl Vectored for Linear<'_> {
    type Output = ();

    #[inline(always)]
    fn run<U: Unit>(self, u: U) {
        let Self { kernel, forms, drifts, weights } = self;
        let Kernel { mut stretch, shape, total, is_chance, .. } = kernel;
        let (sources, moves) = (&forms.sources[..], &forms.moves[..]);
        stretch.fill(
            u,
            #[inline(always)]
            |cells, step| {
                for &(place, number) in &shape.open {
                    weights[place] = drifts[number].nearest(step);
                }
                let (mut best, mut start) = (Best::new(u, forms.maximises), 0);
                for own in moves {
                    let terms = &sources[std::mem::replace(&mut start, own.end)..own.end];
                    let value = if let [(source, _)] = terms {
                        source.read(u, (cells, step), total)
                    } else if !own.scores {
                        let mut mean = if is_chance { Mean::of_chances(u) } else { Mean::new(u) };
                        for (source, weight) in terms {
                            mean.include(weights[*weight], source.read(u, (cells, step), total));
                        }
                        if is_chance {
                            mean.finish_chance(own.widening)
                        } else {
                            mean.finish(own.relative_error)
                        }
                    } else {
                        let mut dot = Dot::new(u);
                        for (source, weight) in terms {
                            dot.include(weights[*weight], source.read(u, (cells, step), total));
                        }
                        dot.finish(own.relative_error)
                    };
                    if moves.len() == 1 {
                        return value;
                    }
                    best.include(value);
                }
                best.finish()
            },
        );
    }
}
