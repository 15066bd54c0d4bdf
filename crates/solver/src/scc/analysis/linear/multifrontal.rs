//! A sparse LU factorisation by the multifrontal method (Duff and Reid, 1983).
//!
//! `faer` orders the states by approximate minimum degree and groups them into supernodes. Each
//! supernode is eliminated from a dense *front*, and what remains of that is added to its parent's.
//! The arithmetic is that of [`eliminate`](crate::scc::analysis::eliminate): it never subtracts, so
//! it needs no pivoting and keeps the digits of very small chances. Unlike `faer`'s own LU, it knows
//! its cost beforehand and can be interrupted.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::perm::PermRef;
use faer::sparse::SymbolicSparseColMatRef;
use faer::sparse::linalg::cholesky::supernodal::SymbolicSupernodalCholesky;
use faer::sparse::linalg::cholesky::{
    CholeskySymbolicParams, SymbolicCholesky, SymbolicCholeskyRaw, SymmetricOrdering,
    factorize_symbolic_cholesky,
};
use faer::sparse::linalg::{SupernodalThreshold, SymbolicSupernodalParams, amd};

use super::matrix::Matrix;
use crate::budget::{Account, Budget, Limit};
use crate::number::real::Real;

/// Dense multiplications that take as long as one unit of elimination's work.
const PRODUCTS_PER_WORK: f64 = 32.0;
/// Supernodes are merged up to so many states, if no more than this share of their entries is 0.
const RELAXATION: [(usize, f64); 3] = [(8, 0.6), (32, 0.2), (usize::MAX, 0.05)];
/// The pivots that are applied to a front together, so that their rows stay in the cache.
const PANEL: usize = 16;
/// Entries read or updated between two looks at the clock.
const POLL_ENTRIES: usize = 1 << 20;

/// The factors of a matrix. States are numbered by their *rank* in the order of elimination.
pub(super) struct Factors {
    ranks: Vec<u32>,
    symbolic: SymbolicCholesky<u32>,
    /// For each supernode, the rows of its own states, and then the columns of those states in the
    /// rows of its border. The diagonal holds the pivots, by which the rest of a row is divided.
    entries: Vec<f64>,
    _account: Account,
}

/// States of consecutive ranks that are eliminated together.
struct Supernode<'a> {
    own: std::ops::Range<usize>,
    /// The later states that they move to or from, once all earlier ones are eliminated.
    border: &'a [u32],
}

impl Supernode<'_> {
    fn width(&self) -> usize {
        self.own.len() + self.border.len()
    }

    fn count_entries(&self) -> usize {
        self.own.len() * (self.width() + self.border.len())
    }
}

fn supernodal(symbolic: &SymbolicCholesky<u32>) -> &SymbolicSupernodalCholesky<u32> {
    match symbolic.raw() {
        SymbolicCholeskyRaw::Supernodal(supernodal) => supernodal,
        SymbolicCholeskyRaw::Simplicial(_) => unreachable!("supernodes are forced"),
    }
}

fn supernodes(symbolic: &SymbolicCholesky<u32>) -> impl DoubleEndedIterator<Item = Supernode<'_>> {
    let all = supernodal(symbolic);
    (0..all.n_supernodes()).map(|index| Supernode {
        own: all.supernode_begin()[index] as usize..all.supernode_end()[index] as usize,
        border: all.supernode(index).pattern(),
    })
}

/// The moves of a matrix between ranks, grouped by the lesser of their two ends.
struct Arrowheads {
    starts: Vec<usize>,
    moves: Vec<(u32, u32, f64)>,
}

impl Arrowheads {
    fn new(matrix: &Matrix, rank: impl Fn(u32) -> u32 + Copy) -> Self {
        let all = || {
            (0..matrix.states() as u32).flat_map(|from| {
                matrix.moves(from).iter().map(move |&(to, weight)| (rank(from), rank(to), weight))
            })
        };
        let mut starts = vec![0; matrix.states() + 1];
        all().for_each(|(from, to, _)| starts[from.min(to) as usize] += 1);
        (1..starts.len()).for_each(|rank| starts[rank] += starts[rank - 1]);
        let mut moves = vec![(0, 0, 0.0); matrix.count_moves()];
        all().for_each(|each| {
            let start = &mut starts[each.0.min(each.1) as usize];
            *start -= 1;
            moves[*start] = each;
        });
        Self { starts, moves }
    }

    fn of(&self, ranks: std::ops::Range<usize>) -> &[(u32, u32, f64)] {
        &self.moves[self.starts[ranks.start]..self.starts[ranks.end]]
    }
}

/// Looks at the clock once enough entries have been handled.
struct Poller<'a>(usize, &'a Budget);

impl Poller<'_> {
    #[inline]
    fn spend(&mut self, entries: usize) -> Result<(), Limit> {
        self.0 += entries;
        if self.0 < POLL_ENTRIES {
            return Ok(());
        }
        self.0 = 0;
        self.1.check_time()
    }
}

impl Factors {
    /// The factors of `matrix`, unless they take more than `work` or a pivot underflows.
    pub fn new(matrix: &Matrix, work: usize, budget: &Budget) -> Result<Option<Self>, Limit> {
        let (mut account, mut scratch) = (budget.account(), budget.account());
        // Pays for the arrowheads, for the tables of the ordering and for those of the assembly.
        scratch.charge(96 * matrix.states() + 48 * matrix.count_moves())?;
        let Some(symbolic) = analyse(matrix, work, &mut account)? else { return Ok(None) };
        let ranks = symbolic.perm().expect("an order was given").arrays().1.to_vec();
        let count = supernodes(&symbolic).map(|node| node.count_entries()).sum();
        let mut entries = Vec::new();
        account.reserve(&mut entries, count)?;
        let mut factors = Self { ranks, symbolic, entries, _account: account };
        Ok(factors.factorise(matrix, &mut scratch)?.then_some(factors))
    }

    /// Fills in the entries, and tells whether every pivot was fit to divide by.
    fn factorise(&mut self, matrix: &Matrix, scratch: &mut Account) -> Result<bool, Limit> {
        let (budget, leaks) = (scratch.budget().clone(), self.by_rank(&matrix.leaks));
        let arrowheads = Arrowheads::new(matrix, |state| self.ranks[state as usize]);
        // What remains of a front waits at the least rank of its border, which its parent owns.
        let mut remainders: Vec<Vec<(&[u32], Vec<f64>)>> = vec![Vec::new(); matrix.states()];
        let (mut front, mut places) = (Vec::new(), vec![0; matrix.states()]);
        let (mut poller, mut columns, arch) = (Poller(0, &budget), Vec::new(), pulp::Arch::new());
        for node in supernodes(&self.symbolic) {
            // A front's last column holds the leaks.
            let (own, width, stride) = (node.own.len(), node.width(), node.width() + 1);
            let ranks = node.own.clone().chain(node.border.iter().map(|&rank| rank as usize));
            ranks.enumerate().for_each(|(place, rank)| places[rank] = place);
            front.clear();
            scratch.reserve(&mut front, width * stride)?;
            front.resize(width * stride, 0.0);
            for &(from, to, weight) in arrowheads.of(node.own.clone()) {
                front[places[from as usize] * stride + places[to as usize]] += weight;
            }
            for rank in node.own.clone() {
                front[places[rank] * stride + width] += leaks[rank];
                for (border, remainder) in std::mem::take(&mut remainders[rank]) {
                    columns.clear();
                    columns.extend(border.iter().map(|&rank| places[rank as usize]));
                    columns.push(width);
                    for (added, &place) in remainder.chunks_exact(columns.len()).zip(&columns) {
                        let row = &mut front[place * stride..][..stride];
                        columns.iter().zip(added).for_each(|(&at, added)| row[at] += added);
                    }
                    scratch.release(size_of_val(&*remainder));
                }
            }
            for first in (0..own).step_by(PANEL) {
                let pivots = first..own.min(first + PANEL);
                poller.spend(pivots.len() * (width - first).pow(2))?;
                if !arch.dispatch(Panel { front: &mut front, stride, pivots }) {
                    return Ok(false);
                }
            }
            let (own_rows, border_rows) = front.split_at(own * stride);
            own_rows.chunks_exact(stride).for_each(|row| self.entries.extend(&row[..width]));
            let Some(&parent) = node.border.iter().min() else { continue };
            let count = node.border.len() * (stride - own);
            scratch.charge(count * size_of::<f64>())?;
            let mut remainder = Vec::with_capacity(count);
            let rows = || border_rows.chunks_exact(stride);
            (0..own).for_each(|column| self.entries.extend(rows().map(|row| row[column])));
            rows().for_each(|row| remainder.extend(&row[own..]));
            remainders[parent as usize].push((node.border, remainder));
        }
        Ok(true)
    }

    fn by_rank(&self, by_state: &[f64]) -> Vec<f64> {
        let mut ranked = vec![0.0; by_state.len()];
        self.ranks.iter().zip(by_state).for_each(|(&rank, &each)| ranked[rank as usize] = each);
        ranked
    }

    /// Replaces the right-hand side `vector` by the solution.
    pub fn solve(&self, vector: &mut [f64], budget: &Budget) -> Result<(), Limit> {
        let (mut ranked, mut poller, mut start) = (self.by_rank(vector), Poller(0, budget), 0);
        let mut dense = Vec::new();
        for node in supernodes(&self.symbolic) {
            poller.spend(node.count_entries())?;
            let entries = &self.entries[start..][..node.count_entries()];
            let (own_rows, columns) = entries.split_at(node.own.len() * node.width());
            let own = &mut ranked[node.own.clone()];
            for (at, row) in own_rows.chunks_exact(node.width()).enumerate() {
                own[at] = (own[at] + dot(&row[..at], &own[..at])) / row[at];
            }
            dense.clear();
            dense.resize(node.border.len(), 0.0);
            for (column, value) in columns.chunks_exact(node.border.len().max(1)).zip(&*own) {
                dense.iter_mut().zip(column).for_each(|(sum, weight)| *sum += weight * value);
            }
            node.border.iter().zip(&dense).for_each(|(&rank, sum)| ranked[rank as usize] += sum);
            start += entries.len();
        }
        for node in supernodes(&self.symbolic).rev() {
            poller.spend(node.count_entries())?;
            start -= node.count_entries();
            dense.clear();
            dense.extend(&ranked[node.own.clone()]);
            dense.extend(node.border.iter().map(|&rank| ranked[rank as usize]));
            let own_rows = &self.entries[start..][..node.own.len() * node.width()];
            for (at, row) in own_rows.chunks_exact(node.width()).enumerate().rev() {
                dense[at] += dot(&row[at + 1..], &dense[at + 1..]);
            }
            ranked[node.own.clone()].copy_from_slice(&dense[..node.own.len()]);
        }
        vector.iter_mut().zip(&self.ranks).for_each(|(each, &rank)| *each = ranked[rank as usize]);
        Ok(())
    }
}

/// The order and the supernodes of `matrix` plus its transpose, unless the factorisation would take
/// more than `work`. `account` pays for them.
fn analyse(
    matrix: &Matrix,
    work: usize,
    account: &mut Account,
) -> Result<Option<SymbolicCholesky<u32>>, Limit> {
    let (states, arrowheads) = (matrix.states(), Arrowheads::new(matrix, |state| state));
    let (mut starts, mut rows, mut column) = (vec![0], Vec::new(), Vec::new());
    for state in 0..states {
        column.extend(arrowheads.of(state..state + 1).iter().map(|&(from, to, _)| from.max(to)));
        column.sort_unstable();
        column.dedup();
        rows.push(state as u32);
        rows.append(&mut column);
        starts.push(rows.len() as u32);
    }
    drop(arrowheads);
    let lower = SymbolicSparseColMatRef::new_checked(states, states, &starts, None, &rows);
    let (mut order, mut ranks) = (vec![0; states], vec![0; states]);
    let scratch = MemBuffer::try_new(amd::order_scratch::<u32>(states, rows.len()));
    let mut scratch = scratch.map_err(|_| Limit::Memory)?;
    let stack = MemStack::new(&mut scratch);
    let cost = amd::order(&mut order, &mut ranks, lower, amd::Control::default(), stack)
        .map_err(|_| Limit::Memory)?;
    account.budget().check_time()?;
    if cost.n_mult_subs_lu > PRODUCTS_PER_WORK * work as f64 {
        return Ok(None);
    }
    // The borders hold at most one rank for each entry below the diagonal.
    let most_border_bytes = size_of::<u32>().saturating_mul(cost.n_div as usize);
    account.charge(most_border_bytes.saturating_add(48 * states))?;
    let params = CholeskySymbolicParams {
        supernodal_flop_ratio_threshold: SupernodalThreshold(f64::NEG_INFINITY),
        supernodal_params: SymbolicSupernodalParams { relax: Some(&RELAXATION) },
        ..CholeskySymbolicParams::default()
    };
    let order = SymmetricOrdering::Custom(PermRef::new_checked(&order, &ranks, states));
    let symbolic = factorize_symbolic_cholesky(lower, faer::Side::Lower, order, params)
        .map_err(|_| Limit::Memory)?;
    account.release(most_border_bytes.saturating_sub(size_of_val(supernodal(&symbolic).row_idx())));
    Ok(Some(symbolic))
}

/// Eliminates `pivots` from the later rows of `front`, and tells whether each was fit to divide by.
/// No sum is reordered, so vectors of any width give the same bits.
struct Panel<'a> {
    front: &'a mut [f64],
    stride: usize,
    pivots: std::ops::Range<usize>,
}

impl pulp::WithSimd for Panel<'_> {
    type Output = bool;

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) -> bool {
        let Self { front, stride, pivots } = self;
        for at in pivots.start..stride - 1 {
            let (done, rest) = front.split_at_mut(at * stride);
            let (row, end, mut next) = (&mut rest[..stride], at.min(pivots.end), pivots.start);
            while next + 4 <= end {
                substitute::<4>(row, done, next);
                next += 4;
            }
            for pivot in next..end {
                substitute::<1>(row, done, pivot);
            }
            if at < pivots.end {
                let onward: f64 = row[at + 1..].iter().sum();
                if onward <= f64::least_in_full() {
                    return false;
                }
                row[at] = onward;
                row[at + 1..].iter_mut().for_each(|weight| *weight /= onward);
            }
        }
        true
    }
}

/// Replaces the moves of `row` to `N` states from `first` on by the rows of those states in `done`.
#[inline(always)]
fn substitute<const N: usize>(row: &mut [f64], done: &[f64], first: usize) {
    let stride = row.len();
    let (shares, rest) = row[first..].split_first_chunk_mut::<N>().expect("a row has its pivots");
    let mut sources = [&done[..0]; N];
    for at in 0..N {
        let source = &done[(first + at) * stride + first..];
        for later in at + 1..N {
            shares[later] += shares[at] * source[later];
        }
        sources[at] = &source[N..][..rest.len()];
    }
    let shares = *shares;
    if shares == [0.0; N] {
        return;
    }
    for column in 0..rest.len() {
        let mut sum = rest[column];
        for at in 0..N {
            sum += shares[at] * sources[at][column];
        }
        rest[column] = sum;
    }
}

#[inline]
fn dot(left: &[f64], right: &[f64]) -> f64 {
    let ((lefts, left), (rights, right)) = (left.as_chunks::<4>(), right.as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (left, right) in lefts.iter().zip(rights) {
        sums = std::array::from_fn(|lane| sums[lane] + left[lane] * right[lane]);
    }
    let rest: f64 = left.iter().zip(right).map(|(left, right)| left * right).sum();
    (sums[0] + sums[2]) + (sums[1] + sums[3]) + rest
}
