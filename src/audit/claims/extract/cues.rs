//! What a word or a name can signal. A token has a set of these.

pub type Cues = u128;

macro_rules! cues {
    ($($(#[$doc:meta])* $name:ident)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Bit { $($name),* }
        $($(#[$doc])* pub const $name: Cues = 1 << Bit::$name as u32;)*
    };
}

cues! {
    // Tokens that the vocabulary does not know.
    WORD NUMBER VERSION PATH HASH IDENT REF COMMAND
    /// An environment variable or an assignment.
    KEY
    /// It was in backticks.
    CODE
    /// Its shape alone does not show that it is a name.
    VAGUE

    // Punctuation and grammar.
    STOP COMMA COLON DASH OPEN CLOSE QUOTE AND OR FILLER ARTICLE BE IN ON TO FROM OF YES NO TICK
    /// Starts a clause that owes nothing to the one before.
    BUT
    /// Starts a clause that hangs on the one before.
    WHICH
    /// After a name: something of or inside it is meant.
    INNER
    NOT
    /// A negation that reaches over its noun, as in "no file is staged".
    NONE
    /// The word is the opposite of its other cues: "unpushed", "fails".
    UN

    // Mood and tense.
    PLAN NEED IF AFTER DOUBT HEARSAY PAST WAS DONE NOW EXAMPLE EXCEPT ABOUT ELSEWHERE
    /// A word that announces a plan only where it leads, as "next" and "rules" do.
    AGENDA
    /// A verb's plain form, which may be an instruction.
    BASE
    /// A verb whose form does not show whether it was done.
    TIMELESS
    /// What one does to a file that is already there.
    VISIT
    /// What a program does when it runs.
    RUNTIME

    // What is said.
    CREATE CHANGE DELETE MOVE REPLACE REWRITE EXIST HOLD COMMITTED TRACKED STAGED PUSH MERGE CLEAN AHEAD SYNCED
    PASS DEPLOY PUBLISH RUNNING CURRENT

    // What it is said of.
    FILE COMMIT HEAD BRANCH MANY TRUNK REMOTE TREE WORK ALL REVIEW TEST BUILD LINT TYPES ERRORS SYMBOL SETTING
    IMAGE CONTAINER PACKAGE LINE
    /// Something else than a commit that has a hexadecimal id.
    OTHER_ID
    /// What is taken from another repository, whose commits are not here.
    BORROWED
}

pub const NAME: Cues = PATH | HASH | IDENT | REF | COMMAND | KEY;
pub const WRITE: Cues = CREATE | CHANGE;
pub const PREPOSITION: Cues = IN | ON | TO | FROM | OF;
/// What joins a label to its value.
pub const LINK: Cues = COLON | DASH;
/// What ends a clause.
pub const BREAK: Cues = STOP | COMMA | DASH | OPEN | CLOSE | AND | BUT | WHICH | IF | AFTER | EXCEPT;
/// Words that a verb reaches over.
pub const LIGHT: Cues = FILLER | ARTICLE | BE | ALL | NOW;
/// What git can say of a file.
pub const STATUS: Cues = COMMITTED | TRACKED | STAGED;
pub const CHECK: Cues = TEST | BUILD | LINT | TYPES;
