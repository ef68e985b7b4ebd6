//! An audit as a report: the verdict with its counts, then false claims first.

use std::fmt::Write;

use super::{inline, quoted};
use crate::audit::{Audit, ClaimStatus, Drift, DriftKind, Finding, Kind, Verdict};
use crate::text;

/// The verdict and its counts: "failed (1 refuted, 4 verified)".
pub fn verdict(audit: &Audit) -> String {
    let count = |status| match audit.claims.iter().filter(|claim| claim.status == status).count() {
        0 => None,
        n if status == ClaimStatus::Warning => Some(text::count(n, "warning")),
        n => Some(format!("{n} {status}")),
    };
    let statuses = [ClaimStatus::Refuted, ClaimStatus::Warning, ClaimStatus::Verified, ClaimStatus::Unchecked];
    let counts: Vec<_> = statuses.into_iter().filter_map(count).collect();
    let counts = if counts.is_empty() { "no checkable claims".into() } else { counts.join(", ") };
    let review = match audit.verdict {
        _ if audit.reviews.iter().any(|review| review.independent) => "; independent review",
        _ if !audit.reviews.is_empty() => "; the review was not independent",
        Verdict::Pending => "; not reviewed yet",
        Verdict::Aborted => "; the review never came",
        _ => "",
    };
    let gate = if audit.gate.is_some_and(|gate| !gate.is_met()) { "; too few uncertainties" } else { "" };
    format!("{} ({counts}{gate}{review})", audit.verdict)
}

/// The verdict, then each claim whose status is `through` or worse, in about `limit` UTF-16 units.
pub fn audit(audit: &Audit, through: ClaimStatus, limit: usize) -> String {
    let mut report = format!("Audit: {}\n", verdict(audit));
    if let Some(gate) = audit.gate.filter(|gate| !gate.is_met()) {
        let (given, required) = (gate.uncertainties, gate.required);
        let _ = writeln!(
            report,
            "- too few uncertainties: {given} with \"verify by:\" under an Uncertainty heading, {required} needed"
        );
    }
    let shown = audit.claims.iter().filter(|claim| claim.status <= through).map(|claim| finding(claim.status, claim));
    report + &lines(shown.collect(), limit)
}

fn finding(status: impl std::fmt::Display, claim: &Finding) -> String {
    let (subject, evidence) = (quoted(&claim.subject, 120), inline(&claim.evidence, 320));
    // A reviewer's evidence already says whose it is.
    let kind = if claim.kind == Kind::Review { String::new() } else { format!("{} ", claim.kind) };
    format!("- {status}, line {}: {kind}{subject}: {evidence}", claim.line)
}

/// The verdict, then all that was read, in the note's order and with the rules that read it.
pub fn explained(audit: &Audit) -> String {
    let claims = audit.claims.iter().map(|claim| (claim.status.to_string(), claim));
    let mut all: Vec<_> = claims.chain(audit.passed_over.iter().map(|claim| ("passed over".into(), claim))).collect();
    all.sort_by_key(|(_, claim)| claim.line);
    let shown = all.iter().map(|(status, claim)| match claim.rule.as_str() {
        "" => finding(status, claim) + "\n",
        rule => format!("{} [{}]\n", finding(status, claim), inline(rule, 80)),
    });
    format!("Audit: {}\n", verdict(audit)) + &shown.collect::<String>()
}

/// One question to a note's writer about the names that left no trace; empty if there are none.
pub fn question(audit: &Audit) -> String {
    const MOST: usize = 8;
    let untraced = audit.claims.iter().filter(|claim| claim.untraced && claim.status == ClaimStatus::Unchecked);
    let mut names: Vec<_> =
        untraced.map(|claim| format!("{} (line {})", quoted(&claim.subject, 60), claim.line)).collect();
    let more = names.len().saturating_sub(MOST);
    names.truncate(MOST);
    names.extend((more > 0).then(|| format!("{more} more")));
    match names.is_empty() {
        true => String::new(),
        false => format!(
            "Not found in this project: {}. Is any misremembered? If so, save again; if not, do nothing.",
            names.join(", ")
        ),
    }
}

/// What moved since the save, in about `limit` UTF-16 units; empty if nothing did.
pub fn drift(drift: &[Drift], limit: usize) -> String {
    if drift.is_empty() {
        return String::new();
    }
    let mut drift: Vec<_> = drift.iter().collect();
    // There may be many files, and they must not crowd out the other kinds.
    drift.sort_by_key(|drift| drift.kind == DriftKind::File);
    let shown = drift.iter().map(|drift| format!("- {}: {}", drift.kind, inline(&drift.detail, 400)));
    format!("Changed since the save:\n{}", lines(shown.collect(), limit))
}

/// As many lines as fit, and a count of the rest.
pub(super) fn lines(lines: Vec<String>, limit: usize) -> String {
    let (mut out, mut used) = (String::new(), 0);
    for (index, line) in lines.iter().enumerate() {
        used += text::units(line) + 1;
        if used > limit {
            let _ = writeln!(out, "- and {} more", lines.len() - index);
            break;
        }
        let _ = writeln!(out, "{line}");
    }
    out
}
