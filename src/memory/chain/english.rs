//! Weighs an English sentence by its grammar.
//!
//! Rules come in any words, but they are timeless and speak of kinds of things. Passing remarks give themselves away:
//! they ask, tell what happened, point at something, or order one act on one thing. So a sentence starts out as a
//! likely rule and loses weight for each such sign.

/// Words that open a sentence without telling what sort it is.
const LEAD_INS: &str = "ok|okay|please|pls|plz|also|and|but|so|great|thanks|good|nice|cool|hmm|yes|yeah|yep|alright|\
    just|btw|oh|ah|hey|ugh|dude|fyi|actually|seriously|sorry|can you|could you|would you|will you|i want you to|try to";

/// Says outright that it lasts.
const LASTING: &str = "from now on|from here on|going forward|in future|in the future|next time|rule|policy|\
    convention|remember|reminder|keep in mind|at all times|off limits|under no circumstances|no matter what|\
    in general|i told you|how many times|for the record|heads up";
/// Commands or forbids, wherever it stands.
const BINDING: &str = "must|mustn't|forbidden|banned|allowed|mandatory|prefer|preferred|i hate|i don't want|\
    i don't like|i'd rather|hands off|we don't|we never|we always|we only|should never|should always|you to never|\
    you to always";
/// Commands or forbids at the start of a clause. After a subject, most of these only report.
const FORBIDDING: &str = "never|always|don't|do not|avoid|no more|under no";
/// Asks for a way of working, where other verbs ask for an act.
const MANNER: &str =
    "use|keep|leave|stop|quit|treat|follow|stick|stay|assume|ask|be|no|only|we|we're on|we're a|make sure|default";
/// Holds for many cases.
const GENERAL: &str = "every|each|per|whenever|unless|until|before|between|any|anything|anywhere|everywhere|whatever|\
    throughout|ever|by default|at most|at least|has to|have to|needs to|stay|stays|alone|our|ours|nobody|this repo|\
    this project|this codebase|this machine|when you|if you|after you|if a|when a|you don't have|you can't|\
    so it can't|can't change|can't use";
/// Does so as often as not.
const BROAD: &str = "should|shouldn't|without|everything|all|only|always|never|don't|no|new|you";
/// What conventions are about.
const CRAFT: &str = "code|commit|commits|branch|branches|comments|docs|tests|style|format|naming|spelling|case|types|\
    dependencies|deps|prod|production|public|support|supports|limit|max|minimum|generated|changelog";
/// What remarks on a running program are about.
const SCREEN: &str = "page|button|screen|modal|form|dropdown|row|column|chart|tab|menu|click|output|screenshot";
/// Chooses one way over another.
const CONTRAST: &str = "instead|rather than|so no|and not";
/// Only sounds like a rule.
const IDIOMS: &str = "never mind|don't know|don't think|don't see|don't understand|don't get|don't worry|don't bother|\
    don't remember|must be a|must have been|keep going|no idea|no worries|no rush|no luck|no change|no difference|\
    we can|no not|use that|use this|use a|use the first|use the second|we need a|we need to|should be fine|leave it|\
    should work";

const ASKING: &str = "what|what's|why|how|how's|where|where's|which|who|is|are|was|were|did|does|do you|do we|do i|\
    can|could|should|shall|would|will|have you|has|isn't|any|anything else|wtf";
/// Verbs that seldom open anything but a request for one act.
const ACTS: &str = "add|bump|change|check|clean|continue|create|delete|do|explain|find|finish|fix|give|go ahead|\
    go with|go back|go through|implement|let|let's|look|make|move|open|refactor|remove|rename|rerun|revert|undo|show|\
    start|take|tell|try|update|now|next|then|hold|hang|see|investigate|debug|retry|install|upgrade|set up|pull|push|\
    merge|deploy|replace|convert|extract|split|drop|generate|get|kill|restart|increase|reduce|hide|disable|enable|\
    list|compare|summarize|summarise";
const IRREGULAR_PAST: &str = "was|were|wasn't|did|didn't|had|got|went|broke|ran|said|saw|made|took|found|forgot|\
    thought|meant|came|gave|sent|wrote|threw|lost|i've|you've|ago|yesterday|earlier";
const TROUBLE: &str = "doesn't|isn't|aren't|won't|can't|cannot|broken|fails|failing|crash|crashes|hangs|throws|bug|\
    typo|wrong|slow|stuck|blank|empty|missing|weird|odd|flaky|is down|is up|is off|are off|is too|are too|way too|\
    fail|not quite|almost|nothing happens|error|exception|undefined|says|shows|looks|seems|feels|works|better|worse|\
    there's|there is|there are|maybe|probably";
const MOMENT: &str =
    "now|still|again|just|today|already|yet|anymore|next|last|first one|second|same|other|bit|nope|here's";
const POINTING: &str = "this|that|that's|these|those|it|it's|its|there|both";
const SPEAKER: &str = "i|i'm|i'll";
/// Opens the name of one particular thing.
const DETERMINERS: &str = "the|a|an|this|that|these|those|it|them|my|me|some|another";
/// What a participle follows when it describes and does not narrate.
const LINKS: &str = "is|are|be|it's|get|gets|stay|stays|not|never|always|a|an|the|no|and|or|use|for|of|in|with|only";

/// A sentence in lower case. Code, paths and numbers stay whole, so that their parts are not taken for words.
#[derive(Clone, Copy)]
struct Words<'a>(&'a [&'a str]);

/// Whether `word` is `cue`, perhaps typed without its apostrophe.
fn is(word: &str, cue: &str) -> bool {
    word == cue
        || word.len() + 1 == cue.len()
            && !["were", "well", "ill", "id"].contains(&word)
            && cue.bytes().filter(|b| *b != b'\'').eq(word.bytes())
}

fn is_among(word: &str, cues: &str) -> bool {
    cues.split(['|']).any(|cue| is(word, cue))
}

fn is_plural(word: &str) -> bool {
    word.len() > 2
        && !["has", "was", "its", "yes"].contains(&word)
        && word.ends_with('s')
        && !["ss", "us", "is", "'s"].iter().any(|end| word.ends_with(end))
}

impl Words<'_> {
    /// The rest, if the words open with `cue`.
    fn after(self, cue: &str) -> Option<Self> {
        let rest = |words: Self, part| words.0.split_first().filter(|(word, _)| is(word, part)).map(|it| Words(it.1));
        // Its first letter and the length of its first word rule out nearly every cue.
        let (first, bytes) = (self.0.first()?.as_bytes(), cue.as_bytes());
        let ends_at = |at| bytes.len() == at || bytes.get(at) == Some(&b' ');
        if first[0] != bytes[0] || !ends_at(first.len()) && !ends_at(first.len() + 1) {
            return None;
        }
        cue.split([' ']).try_fold(self, rest)
    }

    fn opens(self, cues: &str) -> bool {
        cues.split(['|']).any(|cue| self.after(cue).is_some())
    }

    fn has(self, cues: &str) -> bool {
        cues.split(['|']).any(|cue| (0..self.0.len()).any(|at| Words(&self.0[at..]).after(cue).is_some()))
    }

    fn without_lead_in(self) -> Self {
        LEAD_INS.split(['|']).find_map(|cue| self.after(cue)).map_or(self, Self::without_lead_in)
    }

    /// "The import crashed", but not "heights are stored" or "signed commits".
    fn is_past(self) -> bool {
        let is_participle = |word: &str| word.len() > 4 && word.ends_with("ed") && !word.ends_with("eed");
        let narrates = |pair: &[&str]| is_participle(pair[1]) && !is_among(pair[0], LINKS) && !is_plural(pair[0]);
        self.has(IRREGULAR_PAST)
            || self.0.windows(2).any(narrates)
            || matches!(self.0, [verb, next, ..] if is_participle(verb) && is_among(next, DETERMINERS))
    }

    /// "Heights are stored as…", which tells how things are done.
    fn is_passive(self) -> bool {
        self.0.windows(3).any(|three| is_among(three[0], "is|are") && three[1].ends_with("ed"))
    }

    /// "Tests are failing", "getting a 500".
    fn is_ongoing(self) -> bool {
        let is_ing = |word: &str| word.len() > 5 && word.ends_with("ing") && !word.ends_with("thing");
        self.0
            .windows(2)
            .any(|pair| is_ing(pair[1]) && is_among(pair[0], "is|are|i'm|it's|you're|not|isn't|aren't|keeps|still"))
            || matches!(self.0, [verb, next, ..] if is_ing(verb) && is_among(next, DETERMINERS))
    }

    /// "Sort the table", "wire up a button", "deploy to staging": only a verb opens a sentence and is followed so.
    fn acts_on_one_thing(self) -> bool {
        match self.0 {
            [_, particle, next, ..] if is_among(particle, "up|out|down|back|off") => is_among(next, DETERMINERS),
            [_, "to" | "onto" | "into", next, ..] => *next != "me",
            [verb, next, ..] => is_among(next, DETERMINERS) && !is_among(verb, "if|when|for|in|on|before|after|all"),
            _ => false,
        }
    }

    /// "Migrations are…", "sign commits": a plural with no article names a kind of thing.
    fn is_generic(self) -> bool {
        self.0.iter().take(5).take_while(|word| !is_among(word, DETERMINERS)).any(|word| is_plural(word))
    }
}

fn split(text: &str) -> Vec<&str> {
    let words = text.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    words.filter(|word| !word.is_empty()).collect()
}

/// The weight of `sentence`, which is in lower case.
pub(super) fn weigh(sentence: &str) -> i8 {
    // A rule often rides on a request: "fix the test, and leave the schema alone".
    let joints = [", ", "; ", ": ", " - ", " — ", " (", " but ", " and ", " btw ", " so "];
    let tails =
        joints.iter().flat_map(|joint| sentence.match_indices(joint).take(2)).map(|(at, _)| &sentence[at + 1..]);
    tails.map(|tail| clause(tail, true)).fold(clause(sentence, false), i8::max)
}

/// A tail is a fragment by nature, so it needs a sign of being a rule.
fn clause(text: &str, is_tail: bool) -> i8 {
    let all = split(text.strip_prefix("no,").unwrap_or(text));
    let words = Words(&all).without_lead_in();
    let is_idiom = words.has(IDIOMS);
    let lasts = words.has(LASTING);
    let binds = !is_idiom && (words.opens(FORBIDDING) || words.has(BINDING));
    let is_manner = !is_idiom && words.opens(MANNER);
    let is_general = words.has(GENERAL) || words.0.last() == Some(&"only");
    if words.0.len() < 2
        || is_tail && !(lasts || binds || is_manner || is_general || words.0.len() > 3 && is_plural(words.0[0]))
    {
        return -8;
    }
    let is_request = Words(&all).has("can you|could you|would you|will you");
    let asks = words.opens(ASKING) && !binds || text.ends_with('?') && !(is_request && (binds || is_manner));
    let is_contrast = words.has(CONTRAST) || text.contains(", not ") || text.contains(" first,");
    // With a "before" or an "instead", an order is a procedure.
    // So it is with a kind of thing for its object: "open PRs as drafts".
    let is_order = !(binds || is_general || is_contrast || words.0.len() > 3 && words.is_generic());
    let names_one = words.0.iter().any(|word| word.contains(|c: char| c.is_ascii_digit() || "_/.(".contains(c)));
    let signs = [
        (7, lasts),
        (6, binds),
        (3, is_manner),
        (3, is_general),
        (3, is_contrast),
        (2, words.has(CRAFT)),
        (2, words.is_passive()),
        (1, words.is_generic()),
        (1, is_plural(words.0[0])),
        (1, words.has(BROAD)),
        (-8, asks),
        (-5, is_idiom),
        (-5, words.is_past() && !words.opens("when you|if you|after you|whenever")),
        (-4, words.is_ongoing()),
        (if is_order { -4 } else { -1 }, words.opens(ACTS) && !binds),
        (if is_general { -2 } else { -4 }, words.has(TROUBLE)),
        (-3, words.has(MOMENT) && !lasts),
        (-3, words.acts_on_one_thing() && is_order && !is_manner),
        (-2, words.has(SCREEN)),
        (-2, words.has(POINTING)),
        (-2, is_request),
        (-1, words.has(SPEAKER)),
        (-1, words.has("the|a|an") && !is_plural(words.0[0])),
        (-1, names_one),
        (-1, is_tail),
    ];
    // Two words have no room to say what and how.
    let base = if words.0.len() > 2 { 2 } else { 1 };
    base + signs.iter().filter(|(_, found)| *found).map(|(weight, _)| weight).sum::<i8>()
}
