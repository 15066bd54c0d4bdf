//! One finished position in a checkpoint: the words of its key, its bounds as in a record, what was
//! played, and on a cycle the plays that were kept.

use bestchance_solver::{Finished, Numeral, Play, Played, Side, Spot};

use crate::bytes::{Cursor, Put, Read};
use crate::error::Flaw;
use crate::head::Numbers;
use crate::record::{read_bounds, write_bounds};

const UNKNOWN: Flaw = Flaw::Malformed("a play is of no known kind");

pub(super) fn write(finished: &Finished<[Numeral; 2]>, out: &mut Vec<u8>) {
    let Finished { key, worth, played, kept } = finished;
    key.iter().for_each(|&word| out.count(word));
    write_bounds(worth, played.is_on_cycle(), out);
    match *played {
        Played::Nothing => out.push(0),
        Played::One { decision, place } => {
            out.raw(&[1, decision]);
            out.count(place.into());
        }
        Played::Unnoted => out.push(2),
        Played::Member => out.push(3),
        Played::LastMember { has_gap } => out.push(4 + u8::from(has_gap)),
    }
    if !played.is_on_cycle() {
        return;
    }
    out.size(kept.len());
    for (Spot { offset, side }, play) in kept {
        out.count((*offset).into());
        out.push(*side as u8 | (u8::from(matches!(play, Play::Mix(_))) << 1));
        match play {
            Play::Move(place) => out.size(*place),
            Play::Mix(weights) => {
                out.size(weights.len());
                weights.iter().for_each(|weight| out.fraction(weight));
            }
        }
    }
}

/// `key` has the length of the game's keys, and is filled in.
pub(super) fn read<'a>(
    cursor: &mut Cursor,
    key: &'a mut [u64],
    numbers: Numbers,
) -> Read<Finished<'a, [Numeral; 2]>> {
    for word in &mut *key {
        *word = cursor.count()?;
    }
    let (worth, _) = read_bounds(cursor, numbers)?;
    let played = match cursor.byte()? {
        0 => Played::Nothing,
        1 => Played::One {
            decision: cursor.byte()?,
            place: cursor.count()?.try_into().map_err(|_| UNKNOWN)?,
        },
        2 => Played::Unnoted,
        3 => Played::Member,
        last @ (4 | 5) => Played::LastMember { has_gap: last == 5 },
        _ => return Err(UNKNOWN),
    };
    let kept = if played.is_on_cycle() { cursor.list(read_play)? } else { Vec::new() };
    Ok(Finished { key, worth, played, kept })
}

fn read_play(cursor: &mut Cursor) -> Read<(Spot, Play)> {
    let (offset, flags) = (cursor.count()?.try_into().map_err(|_| UNKNOWN)?, cursor.byte()?);
    let play = match flags >> 1 {
        0 => Play::Move(cursor.size()?),
        1 => Play::Mix(cursor.list(Cursor::fraction)?),
        _ => return Err(UNKNOWN),
    };
    Ok((Spot { offset, side: Side::BOTH[usize::from(flags & 1)] }, play))
}
