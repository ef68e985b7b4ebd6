//! Weighs an English sentence by its grammar.
//!
//! Rules come in any words, but they are timeless. Passing remarks give themselves away: they ask, tell what happened,
//! or order one act on one thing. So a sentence starts out as a likely rule and loses weight for each such sign.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::{BINDING, RULE};
use crate::text::among;

/// What a cue is a sign of.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Hint {
    /// Opens a sentence without telling what sort it is.
    LeadIn,
    /// Asks for something in the form of a question.
    Polite,
    /// Settles something, where an order only asks for it.
    Decides,
    /// Commands, forbids or prefers.
    Binds,
    /// Says how things are to be.
    Manner,
    /// Takes back an earlier rule, which must not outlive it.
    Reverses,
    /// Holds for many cases.
    General,
    /// Only sounds like a rule.
    Idiom,
    Asks,
    /// A verb that seldom opens anything but a request for one act.
    Act,
    /// Tells what happened, or how things are just now.
    Report,
}

/// Cues of up to three words. `^` ties one to the start of a clause.
#[rustfmt::skip]
const CUES: &[(Hint, &str)] = &[
    (Hint::LeadIn, "^ok|^okay|^please|^pls|^also|^and|^but|^though|^so|^great|^thanks|^hmm|^eh|^yes|^yeah|^yep|^just|^btw|^oh|^ah|\
        ^hey|^ugh|^fyi|^sorry|^maybe|^q|^question"),
    (Hint::Decides, "^let's|^lets"),
    (Hint::Polite, "^can you|^could you|^would you|^will you|^can we|^could we"),
    (Hint::Binds, "from now on|from here on|going forward|in future|next time|remember|rule|policy|convention|must|mustnt|\
        forbidden|banned|allowed|off limits|prefer|i'd rather|i'd sooner|dont want|not want|on purpose|intentional|\
        we dont|we never|we always|^never|^always|^dont|^do not|^avoid|^no more"),
    (Hint::Manner, "should|shouldnt|has to|have to|needs to|need to|i think|i want|i'd|for now|instead|rather than|keep|\
        avoid|^use|^leave|^stop|^treat|^follow|^stick|^stay|^ask|^no|^not|^only|^we|we're|^make sure"),
    (Hint::Reverses, "^actually|^forget|^ignore|no longer|after all|scratch that|you can|you may"),
    (Hint::General, "always|never|every|each|per|whenever|unless|until|before|between|any|anything|everywhere|everything|\
        default|only|without|stays|alone|our|ours|some|when you|if you|not|first"),
    (Hint::Idiom, "never mind|dont know|dont see|dont understand|dont worry|keep going|no idea|no worries|should work"),
    (Hint::Asks, "^what|^what's|^whats|^why|^how|^where|^where's|^which|^who|^is|^are|^was|^were|^did|^does|^doesnt|^do you|\
        ^do we|^do i|^can|^could|^should|^shall|^would|^will|^has|^have you|^isnt"),
    (Hint::Act, "^add|^check|^commit|^continue|^create|^delete|^do|^explain|^find|^fix|^go|^implement|^look|^make|^merge|\
        ^move|^now|^push|^refactor|^remove|^rename|^revert|^run|^show|^then|^try|^update"),
    (Hint::Report, "was|were|did|didnt|had|got|went|broke|i've|i'm|im|i'll|still|again|now|today|yesterday|already|seems|\
        looks|feels|works|shows|says|fails|broken|wrong|error|bug|doesnt|isnt|wont|cant|there's|there is"),
];

/// Opens the name of one particular thing.
const DETERMINERS: &str = "the a an this that these those it them my me another";
/// What a participle follows when it describes and does not narrate.
const LINKS: &str = "is are be it's get gets stay stays not never always a an the no and or use for of in with only";

/// What a cue is a sign of, and whether it must open the clause for that.
type Readings = Vec<(Hint, bool)>;

static SIGNS: LazyLock<HashMap<Vec<&str>, Readings>> = LazyLock::new(|| {
    let mut signs: HashMap<_, Vec<_>> = HashMap::new();
    for (sign, cues) in CUES {
        for cue in cues.split('|') {
            let words = cue.trim_start_matches('^').split(' ').collect();
            signs.entry(words).or_default().push((*sign, cue.starts_with('^')));
        }
    }
    signs
});

/// The signs of the cues that `words` opens with, each with its length and whether it must open the clause.
fn opening_signs<'a>(words: &'a [&'a str]) -> impl Iterator<Item = (Hint, usize, bool)> + 'a {
    let signs: &'a HashMap<Vec<&'a str>, _> = &SIGNS;
    (1..=words.len().min(3)).flat_map(move |length| {
        signs.get(&words[..length]).into_iter().flatten().map(move |(sign, opens)| (*sign, length, *opens))
    })
}

fn is_plural(word: &str) -> bool {
    word.len() > 3 && word.ends_with('s') && !["ss", "us", "is", "'s"].iter().any(|end| word.ends_with(end))
}

/// "The import crashed" and "tests are failing", but not "heights are stored".
fn narrates(pair: &[&str]) -> bool {
    let is_past = pair[1].len() > 4 && pair[1].ends_with("ed") && !pair[1].ends_with("eed");
    is_past && !among(LINKS, pair[0]) || pair[1].ends_with("ing") && among("is are it's you're not keeps", pair[0])
}

/// "Sort the table", "wire up a button": only a verb opens a sentence and is followed so.
fn acts_on_one_thing(words: &[&str]) -> bool {
    match words {
        [_, particle, next, ..] if among("up out down back off to on", particle) => among(DETERMINERS, next),
        [verb, next, ..] => among(DETERMINERS, next) && !among("if when for in on from before after all", verb),
        _ => false,
    }
}

/// The weight of `sentence`, which is in lower case.
pub(super) fn weigh(sentence: &str) -> i8 {
    let sentence = sentence.replace("n't", "nt");
    // A rule often rides on a request: "fix the test, and leave the schema alone".
    let joints = [", ", "; ", ": ", " - ", " — ", " (", " but ", " and ", " so "];
    let tails = joints.iter().flat_map(|joint| sentence.match_indices(joint).take(2));
    let is_question = sentence.trim_end_matches(|c: char| c != '?' && !c.is_alphanumeric()).ends_with('?');
    let tails = tails.map(|(at, _)| clause(&sentence[at + 1..], is_question) - 1).filter(|weight| *weight >= RULE);
    // A question may only be tagged on: "make it false, what do you think?"
    let head = sentence.rsplit_once(", ").filter(|_| is_question).map(|(head, _)| clause(head, false));
    tails.chain(head).fold(clause(&sentence, is_question), i8::max)
}

fn clause(text: &str, is_question: bool) -> i8 {
    let all = text.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    let all: Vec<_> = all.filter(|word| word.contains(char::is_alphabetic)).collect();
    let (mut words, mut signs) = (&all[..], Vec::new());
    while let Some((sign, length, _)) =
        opening_signs(words).find(|it| matches!(it.0, Hint::LeadIn | Hint::Polite | Hint::Decides))
    {
        signs.push(sign);
        words = &words[length..];
    }
    if words.len() < 2 {
        return -8;
    }
    for at in 0..words.len() {
        signs.extend(opening_signs(&words[at..]).filter(|(_, _, opens)| at == 0 || !opens).map(|it| it.0));
    }
    let has = |sign| signs.contains(&sign);
    let asks = has(Hint::Asks) && !has(Hint::Polite);
    let binds = has(Hint::Binds) && !has(Hint::Idiom) && !(asks && is_question);
    let is_manner = (has(Hint::Manner) || has(Hint::Reverses)) && !has(Hint::Idiom);
    // A plural with no article names a kind of thing: "migrations are…", "sign commits".
    let is_generic = words.iter().take(4).take_while(|word| !among(DETERMINERS, word)).any(|word| is_plural(word));
    let is_order = has(Hint::Polite) || has(Hint::Act) && !is_plural(words[1]) || acts_on_one_thing(words);
    let weights = [
        (4, is_manner),
        (3, has(Hint::General)),
        (2, is_generic),
        (1, words.windows(2).any(|pair| among("is are be", pair[0]) && pair[1].ends_with("ed"))),
        (1, has(Hint::Decides) || words.len() > 9),
        (-1, words.len() < 4 && !is_manner),
        (-1, words.iter().any(|word| among("this that these those it", word))),
        (-5, has(Hint::Idiom)),
        (-9, asks),
        (-3, is_question && !has(Hint::Polite)),
        (-3, is_order && !is_manner),
        (-3, has(Hint::Report) && !is_manner),
        (-2, words.windows(2).any(narrates) && !is_manner),
    ];
    let weight = 2 + weights.iter().filter(|(_, found)| *found).map(|(weight, _)| weight).sum::<i8>();
    if binds { BINDING + 1 } else { weight.min(BINDING - 1) }
}
