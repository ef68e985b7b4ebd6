//! Chains of saves, and what reaches the next session.

use super::*;
use crate::activity::{Effort, PromptKind};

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

#[derive(Clone, Copy, Default)]
struct Save<'a> {
    parent: Option<&'a Chain>,
    redraft: bool,
    note: &'a str,
    /// The model meets those that end in a full stop with words, and the rest with work.
    prompts: &'a [&'a str],
    plan: Option<&'a Plan>,
    rules: &'a [&'a str],
    retire: &'a [&'a str],
    retired: Option<&'a Retired>,
}

impl Save<'_> {
    fn extend(&self) -> Extended {
        let session = self.parent.map_or(0, |parent| i64::from(parent.hop) - i64::from(self.redraft)) * 1000;
        let prompt = |(text, at): (&&str, i64)| Prompt {
            at: time(at),
            text: text.to_string(),
            answer: Some("Done.".into()),
            work: if text.ends_with('.') { Effort::Nothing } else { Effort::Edited },
            ..Prompt::default()
        };
        let owned = |texts: &[&str]| texts.iter().map(|text| text.to_string()).collect::<Vec<_>>();
        Chain::extend(Hop {
            id: &format!("h{}", session / 1000),
            parent: self.parent,
            redraft: self.redraft,
            note: &Note::parse(self.note),
            prompts: &self.prompts.iter().zip(session..).map(prompt).collect::<Vec<_>>(),
            plan: self.plan,
            rules: &owned(self.rules),
            retire: &owned(self.retire),
            retired: self.retired.unwrap_or(&Retired::default()),
            now: time(session + 999),
        })
    }

    fn run(&self) -> (Chain, String) {
        let Extended { chain, reply, .. } = self.extend();
        (chain, reply)
    }
}

fn texts(chain: &Chain) -> Vec<&str> {
    chain.items().map(|item| &*item.text).collect()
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
    assert!(left_out == 0 && !text.contains("rename the helper"), "{text}");
}

#[test]
fn a_rule_from_the_first_of_ten_long_sessions_reaches_the_eleventh() {
    let lines = |mark| include_str!("../words/said.txt").lines().filter_map(move |it| it.strip_prefix(mark));
    let chatter: Vec<_> = lines("- ").cycle().zip(0..600).map(|(line, at)| format!("{line} ({at})")).collect();
    let chatter: Vec<_> = chatter.iter().map(String::as_str).collect();
    let is_lost = |rule: &&str| {
        let rule = format!("{rule}.");
        let first = [&chatter[..30], &[&rule], &chatter[30..60]].concat();
        let sessions = [&first[..]].into_iter().chain(chatter.chunks(60).skip(1));
        let save = |parent: Chain, prompts| Save { parent: Some(&parent), prompts, ..Save::default() }.run().0;
        !shown(&sessions.fold(Chain::default(), save)).contains(&rule)
    };
    let lost: Vec<_> = lines("+ ").step_by(3).filter(is_lost).collect();
    assert!(lost.len() <= 1, "{lost:#?}");
}

#[test]
fn a_line_is_dated_when_the_day_changes_and_every_limit_is_kept() {
    let prompts = ["Build it", "Use tabs. Ship it. Never push.", "Never:\n- bake\n- fry"];
    let (first, _) = Save { prompts: &prompts, ..Save::default() }.run();
    let (chain, _) = Save { parent: Some(&first), prompts: &["Always sift"], ..Save::default() }.run();
    let (all, note) = (shown(&chain), Note::parse(""));
    let expected =
        "Build it\n- user: Use tabs. … Never push.\n- user: Never: - bake - fry\n- 2027-01-16 user: Always sift";
    assert!(all.ends_with(expected), "{all}");
    assert!((0..units(&all)).all(|limit| units(&chain.render(&note, limit).0) <= limit));
    assert_eq!(chain.render(&note, units(&all)), (all, 0));
}

#[test]
fn the_latest_request_is_carried_until_there_is_a_later_one() {
    let (first, _) =
        Save { prompts: &["Build the oven", "fix the door", "ship it to staging"], ..Save::default() }.run();
    assert!(shown(&first).ends_with("task: Build the oven\n- user, latest: ship it to staging"));
    let (second, _) = Save { parent: Some(&first), prompts: &["go on"], ..Save::default() }.run();
    assert_eq!(second.items, first.items);
    let (third, _) = Save { parent: Some(&second), prompts: &["now add a timer"], ..Save::default() }.run();
    assert_eq!(texts(&third), ["Build the oven", "now add a timer"]);
}

#[test]
fn a_named_rule_is_checked_carried_whole_and_ranked_first() {
    let prompts =
        ["Build the oven", "Fix the door. Don’t ever push to main", "round the weights down", "add a timer now"];
    let rules = ["“Round the weights down.”", "push to main", "always wear gloves", "oun", ""];
    let (first, reply) = Save { prompts: &prompts, rules: &rules, ..Save::default() }.run();
    assert_eq!(texts(&first), [prompts[0], "Don’t ever push to main", prompts[2], prompts[3]]);
    let refused: Vec<_> = reply.lines().filter_map(|line| line.strip_prefix("Not carried as the user's: ")).collect();
    assert!(refused.len() == 2 && refused[0].starts_with("\"always wear gloves\" is not in their"), "{reply}");

    let loud: Vec<_> = (0..200).map(|at| format!("Never use tray number {at}.")).collect();
    let loud: Vec<_> = loud.iter().map(String::as_str).collect();
    let (second, _) = Save { parent: Some(&first), prompts: &loud, ..Save::default() }.run();
    assert!(shown(&second).contains(prompts[2]) && !shown(&second).contains("number 3."));
    let rules = ["tray number 3", "Never use tray number 4. Or any other."];
    let (third, reply) = Save { parent: Some(&second), rules: &rules, ..Save::default() }.run();
    assert!(
        shown(&third).contains("number 3.") && reply.starts_with("Not carried as the user's: \"Never use"),
        "{reply}"
    );
}

#[test]
fn what_is_retired_stays_so_in_any_chain_until_it_is_said_again() {
    let prompts = ["Bake a cake. No nuts. Metric only.", "No nuts.", "No nuts."];
    let save = Save { prompts: &prompts[..2], ..Save::default() };
    let Extended { chain, retired, .. } = Save { retire: &["no nuts"], ..save }.extend();
    assert_eq!(texts(&chain), ["Bake a cake.", "Metric only."]);
    let save = Save { retired: Some(&retired), ..save };
    let (other, reply) = Save { rules: &["No nuts"], ..save }.run();
    assert!(texts(&other) == texts(&chain) && reply.contains("was retired"), "{reply}");
    assert!(texts(&Save { prompts: &prompts, ..save }.run().0).contains(&"No nuts."));
}

#[test]
fn a_choice_is_one_item_with_its_question() {
    let text = "The old scales drift. Keep them? → No, buy new ones";
    let prompts = [Prompt { text: text.into(), kind: PromptKind::Choice, work: Effort::Edited, ..Prompt::default() }];
    let items = message::messages(&prompts, time(0))[0].items(false);
    assert_eq!(items.iter().map(|item| &item.text).collect::<Vec<_>>(), [text]);
}

#[test]
fn a_turn_that_is_rewound_after_a_save_leaves_the_chain() {
    let (draft, _) = Save { prompts: &["Build the oven", "Always bake at 200"], ..Save::default() }.run();
    let prompts = ["Build the oven", "Always bake at 180"];
    assert_eq!(
        texts(&Save { parent: Some(&draft), redraft: true, prompts: &prompts, ..Save::default() }.run().0),
        prompts
    );
}

#[test]
fn a_plan_is_carried_until_another_is_approved_or_it_is_retired() {
    let plan = |minute, text: &str| Plan { at: time(minute), text: text.into(), file: Some("/plans/a.md".into()) };
    let (old, new) = (plan(-1, "# Oven\n\ntoken=s3cr3tPlan99"), plan(1500, "# Timer"));
    let (first, _) = Save { plan: Some(&old), prompts: &["Never fry"], ..Save::default() }.run();
    assert!(shown(&first).ends_with("approved plan: Oven (in /plans/a.md)\n- user: Never fry"));
    assert_eq!(first.plan(), Some("# Oven\n\ntoken=[REDACTED]"));
    assert_eq!(Save { parent: Some(&first), ..Save::default() }.run().0.plan(), first.plan());
    assert_eq!(Save { parent: Some(&first), plan: Some(&new), ..Save::default() }.run().0.plan(), Some("# Timer"));
    assert_eq!(Save { parent: Some(&first), retire: &["c1"], ..Save::default() }.run().0.plan(), None);
}

#[test]
fn a_chain_of_format_1_renders_and_retires_whole_messages() {
    let item = |id, kind, text| serde_json::json!({"id": id, "kind": kind, "text": text, "at": time(0), "hop": 1, "weight": 7});
    let items = [item(1, "task", "Bake a cake"), item(2, "said", "No nuts. Never any.")];
    let old: Chain = serde_json::from_value(serde_json::json!({"items": items, "hop": 1, "last_id": 2})).unwrap();
    assert!(shown(&old).ends_with("2027-01-15 user, opening task: Bake a cake\n- user: No nuts. Never any."));
    let save =
        Save { parent: Some(&old), redraft: true, prompts: &["Bake a cake", "No nuts. Never any."], ..Save::default() };
    let Extended { chain, retired, .. } = Save { retire: &["c2"], ..save }.extend();
    assert_eq!(texts(&chain), ["Bake a cake"]);
    assert_eq!(texts(&Save { retired: Some(&retired), ..save }.run().0), ["Bake a cake"]);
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
    let expected = "\n- 2027-01-15 user, opening task: Log in with password=[REDACTED]\n\
        - user: Use spaces\n\
        - user: Use tabs";
    let shown = shown(&Save { prompts: &prompts, ..Save::default() }.run().0);
    assert!(shown.ends_with(expected), "{shown}");
}

#[test]
fn a_reworded_item_is_another_item() {
    let (first, _) = Save { note: "## Do not\n- delete the orders table", ..Save::default() }.run();
    let note = "## Next\n- delete the orders table\n## Decisions\n- delete the orders table";
    let (second, reply) = Save { parent: Some(&first), note, ..Save::default() }.run();
    assert!(second.render(&Note::parse(note), 3000).0.ends_with(".\n- 2027-01-16 prohibited: delete the orders table"));
    assert!(
        reply.starts_with("Carried forward: 1 item.") && reply.ends_with("c1 prohibited: \"delete the orders table\"")
    );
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
    let save = Save { parent: Some(&first), note, prompts: &prompts, retire: &["pnpm", "c4"], ..Save::default() };
    let (draft, reply) = save.run();
    assert!(reply.starts_with("Retired c2 user: \"Use pnpm\"\nRetired c4 user: \"Keep it short\"\n"), "{reply}");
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
    assert!(
        reply.contains("\"push\" matches 2 items: c1 prohibited: \"push to main\", c2")
            && reply.contains("matches \"pull\"")
    );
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
            chain.items.iter_mut().filter(|_| is_format_1).for_each(|item| (item.from, item.said) = (None, None));
            chain
        };
        let first = save(None, &["Build the importer"], "");
        let second = save(Some(&first), &["Never use the staging key"], "## Do not\n- push");
        let mut third = save(Some(&second), &["Always use tabs"], "");
        assert!(third.forget("h1", &second) && !third.forget("h1", &second));
        assert_eq!(third.items().map(|item| &item.text).collect::<Vec<_>>(), ["Build the importer", "Always use tabs"]);
    }
}
