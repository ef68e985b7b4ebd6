//! Which words hold, which are done with, and what a reply leans on.

use super::*;

/// The words that hold of `message`, after the model has met it with `work`.
fn held(message: &str, work: Effort) -> Vec<String> {
    let prompt = Prompt { work, answer: Some("Done.".into()), ..Prompt::default() };
    passages(message).into_iter().filter(|it| standing(it, &prompt).is_some()).map(|it| it.text).collect()
}

#[test]
fn a_rule_outlives_the_work_and_a_request_or_a_question_does_not() {
    for rule in [
        "eh, I'd sooner stick with the old scales for now",
        "fix the flaky one, but never by adding sleeps",
        "can the timer only count in seconds from now on",
        "The oven shouldn't depend on the clock, should it?",
        "actually nuts are fine after all",
        "Gewichte immer in Gramm angeben",
        "所有时间按北京时间显示",
    ] {
        assert_eq!(held(rule, Effort::Edited), [rule]);
    }
    for passing in [
        "ship it and open the PR",
        "did the build finish?",
        "should we be worried about that?",
        "can you rename the helper",
        "the importer crashed again",
        "把端口改成 8081",
    ] {
        assert_eq!(held(passing, Effort::Edited), [""; 0]);
    }
    assert_eq!(held("Ship it. Never deploy on Fridays. Did it build?", Effort::Ran), ["Never deploy on Fridays."]);
}

#[test]
fn what_drew_no_work_is_given_the_benefit_of_the_doubt() {
    assert_eq!(held("British spelling throughout", Effort::Nothing).len(), 1);
    assert_eq!(held("benchmark both", Effort::Ran).len(), 0);
}

#[test]
fn most_rules_of_the_corpus_hold_and_most_of_the_rest_does_not() {
    let kept = |mark| {
        let lines = include_str!("said.txt").lines().filter_map(|line| line.strip_prefix(mark));
        lines.partition::<Vec<_>, _>(|line| !held(line, Effort::Edited).is_empty())
    };
    let ((_, lost), (noise, _)) = (kept("+ "), kept("- "));
    assert!(lost.len() <= 2 && noise.len() <= 26, "{lost:#?} {noise:#?}");
}

#[test]
fn a_rule_is_found_amid_pastes_and_long_prose_but_a_programs_must_is_none() {
    let log = "12:00:07 scale: 0.0 kg\nWeights must be positive\n".repeat(90);
    let prose = "The oven hummed along as the tray went in. ".repeat(90);
    for (around, gap) in [(&log, ""), (&log, "\n\n"), (&prose, "")] {
        let message = format!("{around}{gap}Never preheat when empty.\n{gap}{around}");
        assert_eq!(held(&message, Effort::Edited), ["Never preheat when empty."]);
    }
    assert_eq!(held("see:\n```\nnever mind the gap\n\nAlways close files\n```", Effort::Ran), [""; 0]);
}

#[test]
fn passages_hold_every_word_and_keep_what_gives_them_sense() {
    let message = "Use v1.2, e.g. for scales. It is older.\r\nNever:\n- push to main\n2. skip hooks\n\n好。别改";
    let found: Vec<_> = passages(message).into_iter().map(|it| (it.heading.unwrap_or_default(), it.text)).collect();
    let expected = [
        ("", "Use v1.2, e.g. for scales. It is older."),
        ("Never:", "- push to main"),
        ("Never:", "2. skip hooks"),
        ("", "好。"),
        ("", "别改"),
    ];
    assert_eq!(found, expected.map(|(heading, text)| (heading.to_owned(), text.to_owned())));
}

#[test]
fn a_pick_comes_with_its_options_and_a_yes_with_its_question() {
    let answer = "Two ways.\n\n1. **Postgres**\n2. **SQLite**\n\nBoth work. Which do you want?";
    let options = "1. Postgres 2. SQLite Both work. Which do you want?";
    for pick in ["The second one", "2", "let's go with option 1", "第二个"] {
        assert_eq!(question(answer, pick).as_deref(), Some(options), "{pick}");
    }
    assert_eq!(question(answer, "yes, do that").as_deref(), Some("Which do you want?"));
    assert_eq!(question(answer, "Always use tabs"), None);
    assert_eq!(question("All done.", "yes, do that"), None);
}

#[test]
fn the_latest_request_is_not_a_reply_to_the_model_or_a_call_to_save() {
    let prompt = |text: &str| Prompt {
        text: text.into(),
        question: Some("Shall I?".into()),
        answer: Some("Shall I?".into()),
        ..Prompt::default()
    };
    let prompts = ["Build the oven", "Now add the timer", "yes please", "commit", "save a handover please"].map(prompt);
    assert_eq!(latest_request(&prompts), 1);
}
