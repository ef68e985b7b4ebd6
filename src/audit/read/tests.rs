//! Holds each rule to its own sentences, and the reader to any text at all.

use super::*;

fn every_rule() -> impl Iterator<Item = &'static Rule> {
    rules::all().chain(&rules::headings::RULES)
}

/// What a note is taken to claim, without the names of the rules.
fn reading(note: &str, without: &str) -> Vec<(Stance, Assertion, crate::audit::claim::Beside)> {
    claims_by(note, &|rule| rule.name != without)
        .into_iter()
        .map(|claim| (claim.stance, claim.assertion, claim.beside))
        .collect()
}

#[test]
fn each_rule_is_needed_by_its_must_sentences_and_leaves_the_others_alone() {
    let mut faults = Vec::new();
    for rule in every_rule() {
        assert!(!rule.must.is_empty() && !rule.must_not.is_empty(), "{}", rule.name);
        let cases = rule.must.iter().map(|note| (note, true)).chain(rule.must_not.iter().map(|note| (note, false)));
        for (note, must) in cases {
            if (reading(note, "") != reading(note, rule.name)) != must {
                faults.push(format!("{} must={must}: {note:?} {:?}", rule.name, reading(note, "")));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn no_two_rules_share_a_name() {
    assert_eq!(every_rule().map(|rule| rule.name).collect::<HashSet<_>>().len(), every_rule().count());
}

#[test]
fn shuffled_and_unfinished_notes_are_read_to_their_end() {
    let sentences: Vec<_> = every_rule().flat_map(|rule| rule.must.iter().chain(rule.must_not)).copied().collect();
    for note in &sentences {
        note.char_indices().for_each(|(end, _)| drop(claims(&note[..end])));
    }
    let chars: Vec<_> = sentences.join("\n").chars().collect();
    let marks = [
        "",
        " ",
        "`",
        "\n",
        "\n\n",
        "\n- ",
        "|",
        ": ",
        "<!--",
        "~~",
        "__",
        "(",
        "\"",
        "\n```\n",
        "<a>",
        "é",
        "İ",
        "\n# ",
        "├── ",
    ];
    let (mut random, mut found) = (fastrand::Rng::with_seed(3), 0);
    for _ in 0..std::env::var("FUZZ_ROUNDS").map_or(2000, |rounds| rounds.parse().unwrap()) {
        let mut note = String::new();
        for _ in 0..random.usize(1..12) {
            note.extend(chars[random.usize(..chars.len())..].iter().take(random.usize(1..40)));
            note += marks[random.usize(..marks.len())];
        }
        let claims = std::panic::catch_unwind(|| claims(&note)).unwrap_or_else(|_| panic!("{note:?}"));
        assert!(claims.iter().all(|claim| (1..=note.lines().count()).contains(&claim.line)), "{note:?}");
        found += claims.len();
    }
    assert!(found > 100);
}
