//! How values flow from the fields of one position to those of the next.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::flow::for_each_statement;
use super::tree::{Clause, Expr, Program, Rule, Statement};

/// A field, by the place of its rule and its own place there.
pub type FieldId = (usize, usize);

/// The least and the greatest value of some fields, or of their items.
pub type Ranges = BTreeMap<FieldId, (i64, i64)>;

/// How a field of a successor depends on one of its position. The closest comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Dependence {
    Copy,
    /// It is the first field of that type which the new value is worked out from.
    Main,
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Flow {
    dependence: Dependence,
    passes: bool,
    from: FieldId,
    to: FieldId,
}

impl Program {
    /// The ranges that are not the declared ones.
    pub fn inferred_ranges(&self) -> Ranges {
        let rules = self.rules.iter().zip(&self.source.rules).enumerate();
        let fields = rules.flat_map(|(id, (own, declared))| {
            let pairs = own.fields.iter().zip(&declared.fields).enumerate();
            pairs
                .filter(|(_, pair)| pair.0.range != pair.1.range)
                .map(move |(at, pair)| ((id, at), pair.0.range))
        });
        fields.filter_map(|(id, range)| Some((id, range?))).collect()
    }
}

fn flows(rules: &[Rule]) -> BTreeSet<Flow> {
    let mut flows = BTreeSet::new();
    for (id, rule) in rules.iter().enumerate() {
        let mut sources = vec![Vec::new(); rule.locals.len()];
        sources.iter_mut().zip(0..rule.fields.len()).for_each(|(own, field)| own.push(field));
        for_each_statement(rule.shortest(), &mut |it| match it {
            Statement::Let(local, value) => sources[local.0] = sources_of(value, &sources),
            Statement::Choose(choose) => {
                for clause in choose.moves.iter().flat_map(|each| &each.clauses) {
                    if let Clause::For(local, value) | Clause::Let(local, value) = clause {
                        sources[local.0] = sources_of(value, &sources);
                    }
                }
            }
            Statement::Goto(goto) => {
                for (place, value) in goto.fields.iter().enumerate() {
                    let all = sources_of(value, &sources);
                    let main = all.iter().copied().find(|&field| rule.fields[field].ty == value.ty);
                    flows.extend(all.into_iter().map(|field| {
                        let dependence = match value.local() {
                            Some(local) if local.0 == field => Dependence::Copy,
                            _ if main == Some(field) => Dependence::Main,
                            _ => Dependence::Other,
                        };
                        Flow {
                            dependence,
                            passes: goto.passes,
                            from: (id, field),
                            to: (goto.rule.0, place),
                        }
                    }));
                }
            }
            _ => {}
        });
    }
    flows
}

/// The fields that `expr` depends on, in the order in which it reads them.
fn sources_of(expr: &Expr, sources: &[Vec<usize>]) -> Vec<usize> {
    let mut all = expr.local().map(|local| sources[local.0].clone()).unwrap_or_default();
    for field in expr.operands().flat_map(|operand| sources_of(operand, sources)) {
        if !all.contains(&field) {
            all.push(field);
        }
    }
    all
}

/// These `fields`, and all that their values can flow into.
pub fn downstream(rules: &[Rule], mut fields: BTreeSet<FieldId>) -> BTreeSet<FieldId> {
    let (flows, mut before) = (flows(rules), 0);
    while std::mem::replace(&mut before, fields.len()) < fields.len() {
        let reached = Vec::from_iter(flows.iter().filter(|flow| fields.contains(&flow.from)));
        fields.extend(reached.into_iter().map(|flow| flow.to));
    }
    fields
}

/// Sets the [`meanings`](Rule::meanings) of all fields.
///
/// Fields of different rules mean the same if one is handed on as the other. Their spelling only settles
/// what that leaves open.
pub(super) fn find_meanings(rules: &mut [Rule]) {
    let all = Vec::from_iter(
        (0..rules.len()).flat_map(|id| (0..rules[id].fields.len()).map(move |at| (id, at))),
    );
    let name = |(rule, place): FieldId| &rules[rule].fields[place].name;
    let flows = if rules.len() > 1 { flows(rules) } else { BTreeSet::new() };
    let of = |test: &dyn Fn(&Flow) -> bool| {
        Vec::from_iter(flows.iter().filter(|it| test(it)).map(|it| [it.from, it.to]))
    };
    let mut firsts = HashMap::new();
    let spelled = all.iter().filter(|&&it| !name(it).is_empty());
    let pairs = [
        of(&|it| it.dependence < Dependence::Other && name(it.from) == name(it.to)),
        of(&|it| it.dependence == Dependence::Copy && !it.passes),
        spelled.map(|&it| [*firsts.entry(name(it)).or_insert(it), it]).collect(),
        of(&|it| it.dependence < Dependence::Other),
    ];
    // Each class has at most one field of any rule.
    let mut classes = Vec::from_iter(all.iter().map(|&field| vec![field]));
    let mut class_of = HashMap::<_, _>::from_iter(all.iter().copied().zip(0..));
    for pair in pairs.concat() {
        let [own, other] = pair.map(|field| class_of[&field]);
        let (first, second) = (own.min(other), own.max(other));
        let is_new = |field: &FieldId| classes[first].iter().all(|it| it.0 != field.0);
        if classes[second].iter().all(is_new) {
            let joining = std::mem::take(&mut classes[second]);
            class_of.extend(joining.iter().map(|&field| (field, first)));
            classes[first].extend(joining);
        }
    }
    all.into_iter().for_each(|field| rules[field.0].meanings.push(class_of[&field]));
}
