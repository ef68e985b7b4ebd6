//! From findings, the uncertainty gate and reviews to a verdict.

use crate::audit::{Audit, ClaimStatus, Finding, Gate, Kind, Remark, Review, Verdict};

/// Applies `reviews` to the program's `claims` about `note`, and gives the verdict. `gate` is set in `passphrase` mode.
pub fn conclude(note: &str, mut claims: Vec<Finding>, gate: Option<Gate>, reviews: &[Review]) -> Audit {
    for review in reviews {
        let reviewer = if review.independent { "independent review" } else { "review (not independent)" };
        for remark in review.remarks.iter().filter(|remark| remark.status != ClaimStatus::Unchecked) {
            apply(note, &mut claims, remark, format!("{reviewer}: {}", remark.evidence));
        }
    }
    claims.sort_by_key(|claim| (claim.status, claim.line));
    let any = |status| claims.iter().any(|claim| claim.status == status);
    let verdict = if any(ClaimStatus::Refuted) || gate.is_some_and(|gate| !gate.is_met()) {
        Verdict::Failed
    } else if gate.is_some() && reviews.is_empty() {
        Verdict::Pending
    } else if claims.iter().any(|claim| claim.unfinished) {
        Verdict::Incomplete
    } else if any(ClaimStatus::Warning) {
        Verdict::Warnings
    } else if any(ClaimStatus::Verified) {
        Verdict::Passed
    } else {
        Verdict::Unchecked
    };
    Audit { verdict, claims, gate, reviews: reviews.to_vec(), passed_over: Vec::new() }
}

/// A remark settles the unchecked claim that it names. Failing that, it can only add a complaint.
fn apply(note: &str, claims: &mut Vec<Finding>, remark: &Remark, evidence: String) {
    let plain = |text: &str| text.to_lowercase().replace(['`', '*', '"'], "");
    let quoted = plain(&remark.claim);
    let is_named = |claim: &Finding| {
        let subject = plain(&claim.subject);
        quoted.contains(&subject) || subject.contains(&quoted)
    };
    let open = claims.iter_mut().filter(|claim| claim.status == ClaimStatus::Unchecked && is_named(claim));
    if let Some(claim) = open.min_by_key(|claim| claim.subject.len().abs_diff(quoted.len())) {
        (claim.status, claim.evidence, claim.unfinished) = (remark.status, evidence, false);
    } else if remark.status != ClaimStatus::Verified {
        let quoting = note.lines().position(|line| plain(line).contains(&quoted)).map(|index| index + 1);
        let line = quoting.or(claims.iter().find(|claim| is_named(claim)).map(|claim| claim.line)).unwrap_or(1);
        claims.push(Finding::new(Kind::Review, remark.claim.clone(), line, remark.status, evidence));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ClaimStatus::*;

    fn verdict(claims: &[ClaimStatus], gate: Option<usize>, remarks: Option<&[(&str, ClaimStatus)]>) -> Verdict {
        let finding = |&status| Finding { subject: "a.rs".into(), status, unfinished: false, ..Finding::unread() };
        let remark = |&(claim, status): &(&str, _)| Remark { claim: claim.into(), status, evidence: "seen".into() };
        let review = remarks.map(|remarks| Review {
            at: chrono::DateTime::UNIX_EPOCH,
            independent: true,
            remarks: remarks.iter().map(remark).collect(),
        });
        let gate = gate.map(|uncertainties| Gate { uncertainties, required: 3 });
        conclude("", claims.iter().map(finding).collect(), gate, review.as_slice()).verdict
    }

    #[test]
    fn the_worst_finding_decides() {
        assert_eq!(verdict(&[], None, None), Verdict::Unchecked);
        assert_eq!(verdict(&[Unchecked], None, None), Verdict::Unchecked);
        assert_eq!(verdict(&[Unchecked, Verified], None, None), Verdict::Passed);
        assert_eq!(verdict(&[Warning, Verified], None, None), Verdict::Warnings);
        assert_eq!(verdict(&[Warning, Refuted], None, None), Verdict::Failed);
    }

    #[test]
    fn a_note_that_could_not_be_read_is_incomplete_unless_it_is_refuted() {
        let beside = |status| vec![Finding::unread(), Finding { status, unfinished: false, ..Finding::unread() }];
        assert_eq!(conclude("", beside(Verified), None, &[]).verdict, Verdict::Incomplete);
        assert_eq!(conclude("", beside(Warning), None, &[]).verdict, Verdict::Incomplete);
        assert_eq!(conclude("", beside(Refuted), None, &[]).verdict, Verdict::Failed);
    }

    #[test]
    fn a_passphrase_note_needs_uncertainties_and_a_review() {
        assert_eq!(verdict(&[Verified], Some(2), Some(&[])), Verdict::Failed);
        assert_eq!(verdict(&[Verified], Some(3), None), Verdict::Pending);
        assert_eq!(verdict(&[Verified], Some(3), Some(&[])), Verdict::Passed);
    }

    #[test]
    fn a_review_settles_and_refutes_but_does_not_overturn() {
        assert_eq!(verdict(&[Unchecked], None, Some(&[("`a.rs` is there", Verified)])), Verdict::Passed);
        assert_eq!(verdict(&[], None, Some(&[("all is well", Verified)])), Verdict::Unchecked);
        assert_eq!(verdict(&[Verified], None, Some(&[("a.rs retries", Refuted)])), Verdict::Failed);
        assert_eq!(verdict(&[Refuted], None, Some(&[("a.rs", Verified)])), Verdict::Failed);
        assert_eq!(verdict(&[Warning], None, Some(&[("a.rs", Verified)])), Verdict::Warnings);
    }
}
