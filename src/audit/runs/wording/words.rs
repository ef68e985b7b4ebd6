//! Cuts a sentence into words, each with the part that it can play in a claim. Chinese is glossed into English first.

use std::cell::LazyCell;
use std::ops::Range;

use crate::audit::lexicon::Lexicon;
use crate::audit::runs::Task::{self, Build, Deploy, Format, Lint, Publish, Test, Types};
use crate::audit::runs::tools;
use crate::text::{among, is_cjk};

/// The part that a word can play.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Sense {
    /// What ran, as "tests" or "lint"; with no task, "checks".
    Topic(Option<Task>),
    /// A tool's name, or a command in backticks.
    Tool(Option<Task>),
    /// Both what ran and that it went well, as "compiles" or "deployed".
    Deed(Task),
    Good,
    Bad,
    /// "Errors", "warnings" and the like, which need a number.
    Problems,
    Not,
    Number(u64),
    Ratio(u64, u64),
    All,
    Whole,
    /// It picks some tests out without naming them, as "new" does.
    Few,
    /// It makes what follows a wish, an order, a doubt or hearsay.
    Hedge,
    /// It sets a condition, on what precedes it too.
    If,
    Except,
    Past,
    Preposition,
    Article,
    Filler,
    /// It ends a clause.
    Break,
    Unknown,
}

#[rustfmt::skip]
const WORDS: &[(Sense, &str)] = &[
    (Sense::Topic(Some(Test)), "test tests testing tested suite suites spec specs examples"),
    (Sense::Topic(Some(Build)), "build compile compilation"),
    (Sense::Topic(Some(Lint)), "lint lints linter linters linting"),
    (Sense::Topic(Some(Types)), "type types typecheck typechecks typechecking type-check type-checking typescript ts"),
    (Sense::Topic(Some(Format)), "fmt format formatting formatter"),
    (Sense::Topic(Some(Deploy)), "deploy deploying deployment rollout"),
    (Sense::Topic(Some(Publish)), "publish publishing"),
    (Sense::Topic(None), "checks everything ci"),
    (Sense::Deed(Build), "builds built compiles compiled"),
    (Sense::Deed(Types), "type-checks type-checked"),
    (Sense::Deed(Deploy), "deployed redeployed shipped live rolled"),
    (Sense::Deed(Publish), "published released uploaded pushed"),
    (Sense::Good, "pass passes passed passing green clean cleanly succeed succeeds succeeded success successful \
        successfully ok works fine good happy complete completes completed done ✅ ✓ ✔"),
    (Sense::Bad, "fail fails failed failing red broken unsuccessful ❌ ✗ ✘"),
    (Sense::Problems, "error errors failure failures warning warnings issue issues problems complaints violations"),
    (Sense::Not, "not no never none nothing without cannot"),
    (Sense::All, "all every 100%"),
    (Sense::Whole, "full whole entire workspace"),
    (Sense::Few, "new my our these those this that both related relevant affected other remaining rest most mostly \
        some several few half nearly almost added wrote more targeted only just"),
    (Sense::Hedge, "should will would must might may can could shall need needs make makes making get getting keep \
        ensure verify confirm expect expected expects hope hopefully goal aim todo want wants said says say claim \
        claims claimed told reported according assume assuming probably likely believe think doubt unclear unsure \
        sure whether let let's criteria means next important wait tried try unable nobody ⏳"),
    (Sense::If, "if once when whenever unless until"),
    (Sense::Except, "except apart aside ignoring excluding besides pre-existing preexisting unrelated flaky \
        sometimes"),
    (Sense::Past, "was were had earlier initially originally previously previous before yesterday ago used first \
        baseline old older week yesterday's week's"),
    (Sense::Preposition, "in on for of with at to from by under across against via after including"),
    (Sense::Article, "the a an its their"),
    (Sense::Filler, "is are be been has have do does did it it's they them i i've we there still now again also too \
        already currently locally yet right already finally ran run runs reran re-ran rerun result results status \
        verification verified confirmed summary total existing continue continues remain remains report reports \
        found shows gives come comes back went through out check checking case cases code project crate app \
        itself got currently longer up fully completely correctly properly as well great perfect excellent ~"),
    (Sense::Break, "and but so then which because while plus though although , ; : ( ) — – - → -> => | ! . + & /"),
];

const NUMBERS: [&str; 11] = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];

/// Chinese words and what they stand for. The longest match wins.
#[rustfmt::skip]
const GLOSSES: &[(&str, &str)] = &[
    ("tests", "测试 用例 测试用例 回归测试"), ("unit", "单元"), ("unit tests", "单测"), ("integration", "集成"),
    ("e2e", "端到端"), ("frontend", "前端"), ("backend", "后端"), ("build", "构建 编译 打包"), ("lint", "代码检查"),
    ("typecheck", "类型检查"), ("deploy", "部署"), ("publish", "发布"), ("build ok", "正常编译 可以编译"),
    ("deployed", "已部署 已经部署 部署了 部署好了 已重新部署 已成功部署 已完成部署 已上线 已经上线 上线成功"),
    ("published", "已发布 已经发布"), ("production", "生产 线上"), ("staging", "预发"), ("to", "到 至"),
    ("pass", "通过 跑通 过了 成功 全绿 绿 正常 完成"), ("fail", "失败 挂了 没过 跑不过"), ("errors", "错误 报错 问题"),
    ("warnings", "警告"), ("not", "没 没有 未 不 无"), ("all", "全部 所有 都 均"), ("full", "全量"), ("two", "两"),
    ("three", "三"), ("some", "部分 新增 单独"), ("if", "如果 等 待 以后 通过后 之前不"), ("except", "除了 之外"),
    ("should", "应该 需要 确保 保证 希望 预期 目标 下一步 让 是否 大概 可能 要求 争取 会 说 不要 确认 确定"),
    ("earlier", "之前 以前 旧 修复了"), ("and", "和 并"), ("but", "但"), ("rate", "通过率"),
    ("is", "是 的 了 已 已经 个 有 还 仍 仍然 目前 现在 共 结果 检查 环境 跑 一遍 项目 修复后 上线 能 可以 版本"),
];

#[derive(Clone, Debug)]
pub(super) struct Word {
    /// In lower case, except for code.
    pub text: String,
    pub part: Sense,
    pub is_code: bool,
    /// Where it lies in the sentence.
    pub span: Range<usize>,
}

impl Word {
    pub fn is(&self, words: &str) -> bool {
        !self.is_code && among(words, &self.text)
    }

    pub fn is_subject(&self) -> bool {
        matches!(self.part, Sense::Topic(_) | Sense::Tool(_))
    }

    pub fn is_outcome(&self) -> bool {
        matches!(self.part, Sense::Good | Sense::Bad)
    }

    pub fn is_tick(&self) -> bool {
        self.is_outcome() && !self.text.is_ascii()
    }

    pub fn is_count(&self) -> bool {
        matches!(self.part, Sense::Number(_) | Sense::Ratio(..))
    }

    pub fn task(&self) -> Option<Task> {
        match self.part {
            Sense::Topic(task) | Sense::Tool(task) => task,
            Sense::Deed(task) => Some(task),
            _ => None,
        }
    }
}

pub(super) fn words(sentence: &str) -> Vec<Word> {
    let (mut words, mut at) = (Vec::<Word>::new(), 0);
    while let Some(first) = sentence[at..].chars().next() {
        let rest = &sentence[at..];
        let closed =
            |mark: char| rest[first.len_utf8()..].find(mark).map(|end| end + first.len_utf8() + mark.len_utf8());
        let (length, text) = match first {
            '`' | '"' if closed(first).is_some() => (closed(first).unwrap_or(1), None),
            '“' if closed('”').is_some() => (closed('”').unwrap_or(1), None),
            '，' | '、' => (3, Some(",")),
            '：' => (3, Some(":")),
            '；' | '。' => (3, Some(";")),
            '（' => (3, Some("(")),
            '）' => (3, Some(")")),
            _ if is_cjk(first) => gloss(rest).map_or((first.len_utf8(), None), |(length, text)| (length, Some(text))),
            _ if first.is_alphanumeric() || rest.starts_with("./") => (word_length(rest), None),
            _ if rest.starts_with("->") || rest.starts_with("=>") => (2, None),
            _ => (first.len_utf8(), None),
        };
        let (span, written) = (at..at + length, &rest[..length]);
        at += length;
        if first == '`' && length > 1 {
            let code = written.trim_matches('`');
            words.push(Word { text: code.into(), part: code_part(code), is_code: true, span });
            continue;
        }
        let text = text.map_or_else(|| written.to_lowercase().replace('’', "'"), str::to_owned);
        let pieces: Vec<_> = if is_cjk(first) { text.split(' ').collect() } else { vec![&text] };
        for piece in pieces {
            let part = part_of(piece, written);
            if part != Sense::Unknown || piece.contains(char::is_alphanumeric) || piece == "?" {
                words.push(Word { text: piece.into(), part, is_code: false, span: span.clone() });
            }
        }
    }
    settle(&mut words);
    words
}

fn gloss(text: &str) -> Option<(usize, &'static str)> {
    static ALL: Lexicon<&str, 512> = Lexicon::new(GLOSSES, b' ');
    ALL.starting(text).max()
}

/// The length of the word, number or path that `text` opens with.
fn word_length(text: &str) -> usize {
    let is_letter = |c: char| c.is_alphanumeric() && !is_cjk(c) || "_%".contains(c);
    let mut end = 0;
    for (at, c) in text.char_indices() {
        let is_grouping =
            c == ',' && text[..at].ends_with(char::is_numeric) && text[at + 1..].starts_with(char::is_numeric);
        match c {
            _ if is_letter(c) || c == '+' && end == at => end = at + c.len_utf8(),
            '-' | '/' | '.' | ':' | '@' | '\'' | '’' => {}
            _ if is_grouping => {}
            _ => break,
        }
    }
    end.max(1)
}

fn part_of(word: &str, written: &str) -> Sense {
    let number = |text: &str| {
        let digits = Some(text).filter(|text| text.starts_with(|c: char| c.is_ascii_digit()))?;
        digits.replace(',', "").parse::<u32>().ok().map(u64::from)
    };
    static SENSES: Lexicon<Sense, 1024> = Lexicon::new(WORDS, b' ');
    let listed = SENSES.get(word);
    let counted = || number(word).or(NUMBERS.iter().position(|it| *it == word).map(|it| it as u64)).map(Sense::Number);
    let ratio = || word.split_once('/').and_then(|(part, all)| Some(Sense::Ratio(number(part)?, number(all)?)));
    let tool = || tools::named(word).map(|tool| Sense::Tool(Some(tool.task)));
    let negation = || word.ends_with("n't").then_some(Sense::Not);
    let named = || is_test_name(written).then_some(Sense::Topic(Some(Test)));
    listed.or_else(counted).or_else(ratio).or_else(tool).or_else(negation).or_else(named).unwrap_or(Sense::Unknown)
}

fn code_part(code: &str) -> Sense {
    let words: Vec<_> = code.split_whitespace().map(str::to_owned).collect();
    let tasks = LazyCell::new(|| tools::intents(&words).iter().map(|intent| intent.task).collect::<Vec<_>>());
    match &words[..] {
        [name] if is_test_name(name) && !name.ends_with(".sh") => Sense::Topic(Some(Test)),
        [name] if tools::named(name).is_some() => Sense::Tool(tools::named(name).map(|tool| tool.task)),
        [name] if !name.ends_with(".sh") && !name.contains(':') && name != "make" => Sense::Unknown,
        _ if code.contains("&&") && !tasks.is_empty() => Sense::Tool(None),
        _ if !tasks.is_empty() => Sense::Tool(tasks.last().copied()),
        [runner, _, ..] if among("npm pnpm yarn bun make just mise task", runner) && !tools::is_bystander(&words) => {
            Sense::Tool(None)
        }
        _ => Sense::Unknown,
    }
}

/// Whether it is the name of a test or of a file of tests.
fn is_test_name(name: &str) -> bool {
    let name = name.rsplit('/').next().unwrap_or(name);
    let is_camel = name.strip_prefix("Test").is_some_and(|rest| rest.starts_with(char::is_uppercase))
        || name.len() > 4 && name.ends_with("Test");
    is_camel || name.starts_with("test_") || ["_test.", ".test.", ".spec.", "_spec."].iter().any(|it| name.contains(it))
}

/// Gives the words that have two meanings the one that their neighbours call for.
fn settle(words: &mut [Word]) {
    for at in 0..words.len() {
        let near = |offset: isize| at.checked_add_signed(offset).and_then(|at| words.get(at));
        let (before, after) = (near(-1), near(1));
        let is = |word: Option<&Word>, list: &str| word.is_some_and(|word| word.is(list));
        let has = |word: Option<&Word>, test: fn(&Word) -> bool| word.is_some_and(test);
        let word = &words[at];
        words[at].part = match word.part {
            // "Phase 2" and "Python 3" are names, and "5 files" is no count of tests.
            Sense::Number(_)
                if has(before, |it| {
                    it.part == Sense::Unknown && !it.is_code && it.text.is_ascii() || it.is("issue")
                }) =>
            {
                Sense::Unknown
            }
            Sense::Number(_) | Sense::Ratio(..)
                if [after, near(2).filter(|_| is(after, "test"))].iter().any(|it| is(*it, UNITS)) =>
            {
                Sense::Filler
            }
            Sense::Unknown if word.is(UNITS) && (has(before, |it| it.part == Sense::Filler) || is(before, "test")) => {
                Sense::Filler
            }
            Sense::Unknown if word.text.starts_with(char::is_numeric) && word.text.ends_with('s') => Sense::Filler,
            Sense::Filler if word.is("case") && is(before, "in") => Sense::If,
            Sense::Unknown if word.is("exits exited") && has(after, Word::is_count) => {
                if is(after, "0") {
                    Sense::Good
                } else {
                    Sense::Bad
                }
            }
            Sense::Number(_) if is(before, "exits exited") => Sense::Filler,
            Sense::Filler if word.is("went") && is(after, "through") || word.is("check") && is(after, "out") => {
                Sense::Good
            }
            Sense::Filler
                if word.is("run check")
                    && before.is_none()
                    && !has(after, Word::is_outcome)
                    && !words.iter().any(|it| it.is("- — (")) =>
            {
                Sense::Hedge
            }
            Sense::Preposition if word.is("to") && has(after, |it| it.is("pass build compile fail be go deploy")) => {
                if is(before, "continue continues") {
                    Sense::Filler
                } else {
                    Sense::Hedge
                }
            }
            Sense::Few if word.is("that") && is(before, "confirmed verified") => Sense::Filler,
            Sense::Few
                if word.is("that")
                    && has(before, |it| !matches!(it.part, Sense::Break | Sense::Preposition) || it.is("so")) =>
            {
                Sense::If
            }
            Sense::Few if word.is("both") && is(after, "tests") && !is(near(2), "and") => Sense::Number(2),
            Sense::Few if word.is("both") => Sense::Filler,
            Sense::Unknown if word.is("change changes changed") => {
                if words[..at].iter().any(|it| it.is("for to")) {
                    Sense::Few
                } else {
                    Sense::Filler
                }
            }
            Sense::Few if word.is("other") && is(after, "than") => Sense::Except,
            Sense::Few if word.is("only just") && has(after, Word::is_count) => Sense::Filler,
            Sense::Past
                if word.is("was were") && has(after, |it| it.is("successful run no published pushed deployed")) =>
            {
                Sense::Filler
            }
            Sense::Topic(None) if word.is("checks") && is(before, "type") => Sense::Filler,
            Sense::Topic(Some(Types)) if word.is("typescript ts") && has(after, Word::is_subject) => Sense::Filler,
            Sense::Break if word.is("but") && is(before, "tests") && has(after, Word::is_count) => Sense::Except,
            part => part,
        };
    }
}

/// What a number may count besides tests.
const UNITS: &str = "file files suite suites package packages modules crates times seconds minutes platforms";
