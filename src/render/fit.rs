//! Fitting a handover's text into a budget, most needed first.

use super::{defuse, quoted};
use crate::note::{Note, Role};
use crate::session::outcome::Loaded;
use crate::text::{self, units};

/// The most that carried items take of a hook's load, or of any load that has to be cut.
pub const CARRIED_UNITS: usize = 3000;
/// What each vital part is given before any gets more, so that one long section cannot crowd out the others.
const FIRST_SHARE: usize = 1200;
/// A cut section is left out altogether if less than this would remain.
const SMALLEST_PIECE: usize = 150;
const CUT_MARK: &str = "\n[cut]";
const GAP: &str = "\n\n";

/// A handover's text, and the names of what it lacks.
pub struct Fitted {
    pub text: String,
    pub cuts: Vec<String>,
}

/// A stretch of text, and how many units of it are kept.
struct Part {
    name: String,
    text: String,
    size: usize,
    share: usize,
}

impl Part {
    fn new(name: String, text: &str) -> Part {
        let text = defuse(text::printable(text));
        Part { name, size: if text.is_empty() { 0 } else { units(&text) + GAP.len() }, text, share: 0 }
    }

    /// A section that the program adds.
    fn added(heading: &str, lines: &str) -> Part {
        let text = if lines.is_empty() { String::new() } else { format!("## {heading}\n{}", lines.trim_end()) };
        Part::new(quoted(heading, 40), &text)
    }

    /// Raises its share toward `most`, out of `room`.
    fn grant(&mut self, most: usize, room: &mut usize) {
        let share = self.size.min(most).min(self.share + *room);
        if share > self.share && (share == self.size || share >= SMALLEST_PIECE) {
            *room -= share - self.share;
            self.share = share;
        }
    }

    fn kept(&self) -> String {
        if self.share == self.size {
            return self.text.clone();
        }
        let Some(room) = self.share.checked_sub(GAP.len() + CUT_MARK.len()) else { return String::new() };
        let piece = text::prefix(&self.text, room);
        let whole_lines = piece.rfind('\n').filter(|&end| end > piece.len() / 2).map_or(piece, |end| &piece[..end]);
        whole_lines.to_owned() + CUT_MARK
    }
}

/// The note, what it carries and its trail, in `room` UTF-16 units of which carried items take at most `carried_room`.
///
/// A note that fits is left as written. Otherwise its sections come in order of need.
pub fn fit(Loaded { handover, later, .. }: &Loaded, mut room: usize, carried_room: usize) -> Fitted {
    let (later, unsaid) = later.render(carried_room <= CARRIED_UNITS);
    let mut later = Part::added("Later than the note, and overriding it", &later);
    later.grant(room / 3, &mut room);
    let note = Note::parse(&handover.body);
    let carry = |limit| {
        let (lines, left_out) = handover.chain.render(&note, limit);
        (Part::added("Carried along", &lines), left_out)
    };
    let trail = Part::added("Trail", &handover.trail.render());
    let body = Part::new(String::new(), &handover.body);
    let (mut carried, mut left_out) = carry(carried_room);
    if carried_room > CARRIED_UNITS && body.size + carried.size + trail.size > room {
        let spare = room.saturating_sub(body.size + trail.size + SMALLEST_PIECE);
        (carried, left_out) = carry(spare.max(CARRIED_UNITS));
    }

    let mut parts = if body.size + carried.size + trail.size <= room {
        vec![body, carried, trail]
    } else {
        let mut sections: Vec<_> = note.sections.iter().collect();
        sections.sort_by_key(|section| section.role);
        let through = |role| sections.partition_point(|section| section.role <= role);
        let name = |heading: &str| if heading.is_empty() { "the opening text".into() } else { quoted(heading, 40) };
        let mut parts: Vec<_> =
            sections.iter().map(|section| Part::new(name(&section.heading), section.text)).collect();
        // An appended note repeats its headings; the last of each is the current one.
        for role in [Role::Next, Role::Goal, Role::Prohibitions] {
            let last = sections.iter().rposition(|section| section.role == role);
            last.into_iter().for_each(|at| parts[at].grant(FIRST_SHARE, &mut room));
        }
        carried.grant(usize::MAX, &mut room);
        parts.insert(through(Role::Decisions), trail);
        parts.insert(through(Role::Prohibitions), carried);
        parts
    };
    parts.push(later);
    // The note is the later word, and the carried items name the plan, so its text gets what room is left.
    parts.push(Part::added("Approved plan (parts may be done)", handover.chain.plan().unwrap_or_default()));
    parts.iter_mut().for_each(|part| part.grant(usize::MAX, &mut room));

    let kept: Vec<_> = parts.iter().map(Part::kept).filter(|text| !text.is_empty()).collect();
    let carried_cut = (left_out > 0).then(|| text::count(left_out, "carried item"));
    let later_cut = (unsaid > 0).then(|| text::count(unsaid, "later message"));
    let cuts = parts.into_iter().filter(|part| part.share < part.size).map(|part| part.name);
    Fitted { text: kept.join(GAP), cuts: later_cut.into_iter().chain(carried_cut).chain(cuts).collect() }
}
