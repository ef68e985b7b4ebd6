//! How likely a user's words are to hold beyond their moment. It only ranks them; it never rewords or merges.

use crate::text::{self, is_cjk};

/// From this weight on, words are taken for a standing rule.
pub(super) const RULE: i8 = 4;

/// Words that carry nothing when a message has no others.
const FILLER: &str = "a again ahead all alright and awesome carry continue cool do done excellent fine for go going good \
    got great hello hey hi hm hmm i is it k keep lgtm look looks makes me much n next nice no nope now ok okay on perfect \
    please proceed resume right see sense so sounds sure thank thanks that that's the there thx to try very work works y \
    yeah yep yes you";
const CHINESE_FILLER: &str = "好的吧嗯行是对继续谢可以了啊哦没问题收到明白不错很你请呢";

/// Words that open a sentence without telling what sort it is.
const LEAD_INS: &str =
    "ok okay now please also and then so next great thanks good nice cool hmm yes alright just btw wait oh";

/// Where in a sentence a cue counts.
#[derive(Clone, Copy)]
enum Place {
    Anywhere,
    Start,
}

/// Each row adds its weight once. English cues match whole words.
#[rustfmt::skip]
const CUES: &[(i8, Place, &[&str])] = &[
    // Says outright that it lasts.
    (8, Place::Anywhere, &["from now on", "from here on", "going forward", "in future", "in the future", "as a rule",
        "rule", "policy", "convention", "remember", "keep in mind", "at all times", "every time", "whenever", "off limits",
        "under no circumstances", "no matter what", "以后", "今后", "往后", "从现在", "记住", "规则", "规定", "约定", "每次", "今後"]),
    // Commands or forbids.
    (6, Place::Anywhere, &["never", "always", "must", "mustn't", "do not", "don't", "dont", "avoid", "stop using",
        "forbidden", "not allowed", "prefer", "stick to", "stick with", "不要", "不许", "不准", "不得", "不能", "不可", "禁止", "必须",
        "务必", "一律", "一定要", "永远", "始终", "总是", "千万", "切勿", "请勿", "只能", "只用", "只许", "统一", "别用", "别动", "别改", "别碰",
        "必ず", "ないで", "항상", "절대"]),
    // Generalises.
    (3, Place::Anywhere, &["only", "every", "each", "per", "new", "ask", "prefix", "suffix", "at most", "at least", "all", "any", "anything", "everything", "everywhere", "nothing", "should",
        "shouldn't", "has to", "have to", "needs to", "instead of", "rather than", "make sure", "stay", "stays", "belong",
        "belongs", "go in", "goes in", "unless", "until", "without", "before", "alone", "this repo", "this project",
        "this codebase", "our", "frozen", "所有", "都", "全部", "任何", "保持", "应该", "之前", "而不是", "本项目", "这个项目", "我们",
        "用", "要先", "需要", "每"]),
    (4, Place::Start, &["use", "keep", "leave", "we", "no", "treat", "follow", "when", "i want", "i like", "actually",
        "i'd like", "we're", "if", "for", "write", "put", "name", "important", "note", "别"]),
    // Only sounds like a rule.
    (-8, Place::Anywhere, &["never mind", "don't know", "don't think", "don't see", "don't understand", "don't get",
        "don't worry", "don't remember", "must be a", "must have been", "keep going", "no idea", "no worries", "no rush"]),
    // Reports what is happening.
    (-4, Place::Anywhere, &["broken", "broke", "failing", "failed", "crashed", "crashes", "red", "bug", "typo", "wrong",
        "slow", "slower", "stuck", "blank", "missing", "happens", "says", "shows", "looks", "works", "worked", "fixed",
        "probably", "maybe", "somewhere", "today", "yesterday", "was", "were", "my", "i get", "i got", "i see", "i think",
        "i mean", "i meant", "i tried", "i'm", "有问题", "报错", "失败", "好像", "挂了", "太慢"]),
    // Asks for one thing.
    (-4, Place::Start, &["add", "bump", "can", "carry", "change", "check", "clean", "continue", "could", "create", "delete",
        "explain", "find", "finish", "fix", "give", "go", "have", "how", "implement", "let's", "list", "look",
        "looks", "move", "open", "print", "read", "refactor", "remove", "rename", "rerun", "revert", "review", "run", "show",
        "summarise", "summarize", "take", "tell", "tidy", "try", "update", "what", "what's", "where", "why", "would",
        "帮", "请", "看", "再", "先", "现在", "把", "跑", "运行", "修", "检查", "为什么", "怎么"]),
    // Points at the moment.
    (-2, Place::Anywhere, &["that", "that's", "this", "it", "it's", "again", "still", "just", "now", "here", "me", "seems",
        "line", "quick", "thanks", "一下", "这个", "那个", "刚才", "还是", "看看", "谢谢"]),
];

/// Whether `message` only acknowledges, such as "ok" or "好的".
pub fn is_filler(message: &str) -> bool {
    let is_filler = |word: &str| {
        FILLER.split(' ').any(|filler| filler.eq_ignore_ascii_case(word))
            || word.chars().all(|c| CHINESE_FILLER.contains(c))
    };
    message.len() < 60 && message.split(|c: char| !c.is_alphanumeric() && c != '\'').all(is_filler)
}

/// The sentences of `message`, without its fenced code.
fn sentences(message: &str) -> impl Iterator<Item = &str> {
    let lines = message.split("```").step_by(2).flat_map(|prose| prose.split_inclusive(['\n', '。', '！', '？']));
    lines.flat_map(|line| line.split_inclusive(". ")).flat_map(|part| part.split_inclusive("? ")).map(str::trim)
}

fn weigh_sentence(sentence: &str) -> i8 {
    let lower = text::prefix(sentence, 400).to_lowercase().replace('’', "'");
    let words = lower.split(|c: char| !c.is_ascii_alphanumeric() && !"'_/".contains(c)).filter(|word| !word.is_empty());
    let words: Vec<_> = words.collect();
    let is_lead_in =
        |word: &str| LEAD_INS.split(' ').any(|lead| lead == word) || word == "no" && lower.starts_with("no,");
    let lead_in = words.iter().take_while(|word| is_lead_in(word)).count();
    let is_at = |cue: &str, at: usize| {
        cue.starts_with(words[at]) && cue.split(' ').enumerate().all(|(n, word)| words.get(at + n) == Some(&word))
    };
    let is_english = lower.is_ascii();
    let has = |place, cue: &str| match (place, cue.as_bytes()[0].is_ascii()) {
        (Place::Anywhere, true) => (0..words.len()).any(|at| is_at(cue, at)),
        (Place::Start, true) => lead_in < words.len() && is_at(cue, lead_in),
        (Place::Anywhere, false) => !is_english && lower.contains(cue),
        (Place::Start, false) => lower.starts_with(cue),
    };
    let cues = CUES.iter().filter(|(_, place, cues)| cues.iter().any(|cue| has(*place, cue)));
    let contrast = if lower.contains(", not ") { 4 } else { 0 };
    let generic = if is_generic(&words[lead_in..]) { 3 } else { 0 };
    let question = if lower.ends_with(['?', '？', '吗']) { -6 } else { 0 };
    cues.map(|(weight, ..)| weight).sum::<i8>() + contrast + generic + question
}

/// Whether a sentence opens on a plural with no article, as "Migrations are…" and "Sign commits…" do. It then speaks
/// of a kind of thing, where a passing remark speaks of "the" thing.
fn is_generic(words: &[&str]) -> bool {
    const DEFINITE: [&str; 8] = ["the", "a", "an", "these", "those", "my", "this", "that"];
    let is_plural = |word: &&str| {
        word.len() > 4 && word.ends_with('s') && !["ss", "us", "'s"].iter().any(|end| word.ends_with(end))
    };
    words.iter().take(4).take_while(|word| !DEFINITE.contains(word)).any(is_plural)
}

/// Above zero for a rule, about zero for a statement, below it for a request or a question.
pub(super) fn weigh(message: &str) -> i8 {
    telling(message).map(weigh_sentence).max().unwrap_or(-4)
}

/// The sentences worth weighing: of a long paste, those at its start and its end.
fn telling(message: &str) -> impl Iterator<Item = &str> {
    const EACH_END: usize = 20;
    let all: Vec<_> = sentences(message).filter(|sentence| !is_filler(sentence)).collect();
    let middle = EACH_END..all.len().saturating_sub(EACH_END);
    all.into_iter().enumerate().filter(move |(at, _)| !middle.contains(at)).map(|(_, sentence)| sentence)
}

/// The start of a long message and the rules in the rest of it, word for word, in about `limit` UTF-16 units.
pub(super) fn gist(message: &str, limit: usize) -> String {
    let mut gist = text::line(message, limit / 2);
    for rule in telling(message).filter(|sentence| weigh_sentence(sentence) >= RULE) {
        let rule = text::line(rule, limit);
        if !gist.contains(&rule) && text::units(&gist) + text::units(&rule) <= limit * 3 / 2 {
            gist = format!("{gist} {rule} …");
        }
    }
    gist
}

/// How a message opens. Many that open alike are routine.
pub(super) fn opening(message: &str) -> String {
    let letters = message.chars().filter(|c| c.is_alphabetic());
    letters.take(if message.starts_with(is_cjk) { 4 } else { 12 }).flat_map(char::to_lowercase).collect()
}
