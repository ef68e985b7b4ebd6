//! Chains of saves, and what reaches the next session.

use super::*;

const CHATTER: [&str; 20] = [
    "ok",
    "can you look at the failing import in the harbour module?",
    "hmm, that output is not what I expected to see from the importer",
    "run the whole suite again and show me all the failures",
    "the chart on the station page is still misaligned on small screens",
    "I don't understand why the second request takes so long",
    "Looks good, thanks!",
    "now rename the helper in the parser to something clearer",
    "what does the retry loop in the fetcher do when the feed is down",
    "the importer crashed with a KeyError on the Dover file",
    "帮我看一下这个函数为什么这么慢",
    "please add a log line before the request is sent",
    "there is a typo in the heading of the summary table",
    "never mind, I found it in the settings file",
    "let's move on to the export command",
    "CI went red after the last push",
    "再跑一次测试看看结果",
    "could you explain the difference between the two datums",
    "that should do it for the header row",
    "commit what you have so far",
];

fn time(minute: i64) -> DateTime<Utc> {
    DateTime::from_timestamp(1_800_000_000 + minute * 60, 0).unwrap()
}

#[derive(Default)]
struct Save<'a> {
    parent: Option<&'a Chain>,
    redraft: bool,
    note: &'a str,
    prompts: &'a [&'a str],
    retire: &'a [&'a str],
}

impl Save<'_> {
    fn run(&self) -> (Chain, String) {
        let session = self.parent.map_or(0, |parent| i64::from(parent.hop) - i64::from(self.redraft)) * 1000;
        let prompt = |(text, at): (&&str, i64)| Prompt { at: time(at), text: text.to_string(), ..Prompt::default() };
        Chain::extend(Hop {
            id: &format!("h{}", session / 1000),
            parent: self.parent,
            redraft: self.redraft,
            note: &Note::parse(self.note),
            prompts: &self.prompts.iter().zip(session..).map(prompt).collect::<Vec<_>>(),
            retire: &self.retire.iter().map(|name| name.to_string()).collect::<Vec<_>>(),
            now: time(session + 999),
        })
    }
}

fn shown(chain: &Chain) -> String {
    chain.render(&Note::parse("Carry on."), 3000).0
}

/// A chain with one hop for each rule, each given among much chatter.
fn talkative(rules: &[String]) -> Chain {
    rules.iter().enumerate().fold(Chain::default(), |parent, (hop, rule)| {
        let mut prompts: Vec<_> = CHATTER.iter().map(|line| format!("{line} ({hop})")).collect();
        prompts.insert(9, rule.clone());
        prompts.insert(0, format!("Convert the tables of station {hop} to metres"));
        let prompts: Vec<_> = prompts.iter().map(String::as_str).collect();
        let note = format!("## Do not\n- drop table t{hop}\n## Decisions\n- Station {hop} is read in one pass");
        Save { parent: Some(&parent), note: &note, prompts: &prompts, ..Save::default() }.run().0
    })
}

#[test]
fn rules_outrank_chatter_however_they_are_worded() {
    let rules = [
        "Heights are stored as whole centimetres.",
        "提交信息用中文写",
        "Use pnpm here, not npm.",
        "British spelling in user-facing text.",
        "Never touch the vendor folder.",
    ];
    let (text, left_out) = talkative(&rules.map(String::from)).render(&Note::parse(""), 3000);
    for kept in rules.iter().chain(&["prohibited: drop table t0", "task: Convert the tables of station 0 to metres"]) {
        assert!(text.contains(kept), "no {kept} in\n{text}");
    }
    assert!(units(&text) <= 3000 && left_out > 0);
}

#[test]
fn few_rules_of_the_corpus_are_cut_from_a_long_chain() {
    let lines = |mark| include_str!("said.txt").lines().filter_map(|it| it.strip_prefix(mark)).collect::<Vec<_>>();
    let (rules, chatter) = (lines("+ "), lines("- "));
    let mut cut: Vec<&&str> = Vec::new();
    for rules in rules.chunks(15) {
        let hops = rules.chunks(3).zip(chatter.chunks(chatter.len() / 5));
        let chain = hops.fold(Chain::default(), |parent, (rules, chatter)| {
            let prompts = [&chatter[..1], rules, &chatter[1..]].concat();
            Save { parent: Some(&parent), prompts: &prompts, ..Save::default() }.run().0
        });
        // Room for a quarter of the messages.
        let (text, _) = chain.render(&Note::parse(""), 1500);
        cut.extend(rules.iter().filter(|rule| !text.contains(**rule)));
    }
    assert!(rules.len() == 60 && cut.len() <= 3, "{cut:#?}");
}

#[test]
fn a_line_is_dated_when_the_day_changes_and_dates_count_against_the_limit() {
    let day = |day: i64, text: &str| Prompt { at: time(day * 24 * 60), text: text.to_owned(), ..Prompt::default() };
    let prompts = [day(0, "Task"), day(0, "Use tabs"), day(1, "why is it red?"), day(0, "Never push")];
    let note = Note::parse("");
    let hop = Hop { id: "h0", parent: None, redraft: false, note: &note, prompts: &prompts, retire: &[], now: time(0) };
    let (chain, _) = Chain::extend(hop);
    let all = shown(&chain);
    assert!(all.ends_with("Task\n- user: Use tabs\n- 2027-01-16 user: why is it red?\n- 2027-01-15 user: Never push"));
    assert!((0..units(&all)).all(|limit| units(&chain.render(&note, limit).0) <= limit));
    assert_eq!(chain.render(&note, units(&all)), (all, 0));
}

#[test]
fn fifty_hops_fit_and_what_does_not_is_counted() {
    let chain = talkative(&(0..50).map(|hop| format!("Always sign release {hop}.")).collect::<Vec<_>>());
    let (text, left_out) = chain.render(&Note::parse(""), 3000);
    assert!(units(&text) <= 3000 && text.contains("release 49."));
    assert_eq!(text.lines().count() - 1 + left_out, chain.items.len());
    let (all, left_out) = chain.render(&Note::parse(""), 45_000);
    assert!(left_out == 0 && (0..50).all(|hop| all.contains(&format!("release {hop}."))));
}

#[test]
fn words_are_dated_redacted_and_in_the_order_that_overrides() {
    let prompts = ["Log in with password=hunter2", "ok", "Use tabs", "好的", "接着做", "Use spaces", "Use tabs"];
    let expected = "Oldest first; a later line overrides an earlier one.\n\
        - 2027-01-15 user, opening task: Log in with password=[REDACTED]\n\
        - user: Use spaces\n\
        - user: Use tabs";
    assert_eq!(shown(&Save { prompts: &prompts, ..Save::default() }.run().0), expected);
}

#[test]
fn a_reworded_item_is_another_item() {
    let (first, _) = Save { note: "## Do not\n- delete the orders table", ..Save::default() }.run();
    let note = "## Next\n- delete the orders table\n## Decisions\n- delete the orders table";
    let (second, reply) = Save { parent: Some(&first), note, ..Save::default() }.run();
    assert!(
        second.render(&Note::parse(note), 3000).0.ends_with("one.\n- 2027-01-16 prohibited: delete the orders table")
    );
    assert!(reply.starts_with("Carried forward: 1 prohibition.") && reply.ends_with("c1 \"delete the orders table\""));
}

#[test]
fn a_rule_deep_in_a_long_message_survives() {
    let long = format!("{} Never log the raw feed. {0}", "The importer printed a long report here. ".repeat(9));
    let filler: Vec<_> = (0..9).map(|n| format!("look at {n}: {}", "words ".repeat(100))).collect();
    let prompts: Vec<_> = ["Fix the importer", &long].into_iter().chain(filler.iter().map(String::as_str)).collect();
    assert!(shown(&Save { prompts: &prompts, ..Save::default() }.run().0).contains("… Never log the raw feed."));
}

#[test]
fn saving_again_repeats_nothing_and_revives_nothing() {
    let (first, _) = Save { prompts: &["Build the importer", "Use pnpm"], ..Save::default() }.run();
    let prompts = ["Forget pnpm, we are back on npm", "Keep it short"];
    let note = "## Do not\n- push";
    let save = Save { parent: Some(&first), note, prompts: &prompts, retire: &["pnpm", "c4"], redraft: false };
    let (draft, reply) = save.run();
    assert!(reply.starts_with("Retired c2 \"Use pnpm\"\nRetired c4 \"Keep it short\"\n"), "{reply}");
    for retire in [save.retire, &[]] {
        let (again, _) = Save { parent: Some(&draft), redraft: true, retire, note: "Mended.", ..save }.run();
        assert_eq!(again.items, draft.items);
    }
    let prompts = [prompts[0], prompts[1], "Keep it short"];
    let (later, _) = Save { parent: Some(&draft), redraft: true, prompts: &prompts, ..Save::default() }.run();
    assert!(shown(&later).contains("Keep it short"), "the user said it again");
}

#[test]
fn a_name_that_is_unclear_retires_nothing() {
    let (first, _) = Save { note: "## Do not\n- push to main\n- push tags", ..Save::default() }.run();
    let (second, reply) = Save { parent: Some(&first), retire: &["push", "pull", "..."], ..Save::default() }.run();
    assert_eq!(second.items, first.items);
    assert!(reply.contains("\"push\" matches 2 items: c1 \"push to main\", c2") && reply.contains("matches \"pull\""));
}

#[test]
fn all_starts_a_new_chain_from_this_sessions_words() {
    let (old, _) = Save { prompts: &["Old task"], note: "## Do not\n- push", ..Save::default() }.run();
    let save = Save { parent: Some(&old), prompts: &["New task"], ..Save::default() };
    let (draft, _) = save.run();
    let (direct, _) = Save { retire: &["all"], ..save }.run();
    for parent in [&draft, &direct] {
        let (chain, _) = Save { parent: Some(parent), redraft: true, retire: &["all"], ..save }.run();
        assert_eq!(chain.items.iter().map(|item| &item.text).collect::<Vec<_>>(), ["New task"]);
    }
}

#[test]
fn forgetting_a_handover_removes_what_it_first_held_in_either_format() {
    for is_format_1 in [false, true] {
        let save = |parent, prompts, note| {
            let (mut chain, _) = Save { parent, prompts, note, ..Save::default() }.run();
            chain.items.iter_mut().for_each(|item| drop(item.from.take_if(|_| is_format_1)));
            chain
        };
        let first = save(None, &["Build the importer"], "");
        let second = save(Some(&first), &["Never use the staging key"], "## Do not\n- push");
        let mut third = save(Some(&second), &["Always use tabs"], "");
        assert!(third.forget("h1", &second) && !third.forget("h1", &second));
        assert_eq!(third.items().map(|item| &item.text).collect::<Vec<_>>(), ["Build the importer", "Always use tabs"]);
    }
}
