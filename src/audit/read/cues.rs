//! What a word or a name can signal. A token has a set of these, and a rule's pattern calls them by name.

pub type Cues = u128;

macro_rules! cues {
    ($($(#[$doc:meta])* $name:ident)* ; $($(#[$why:meta])* $group:ident = $members:expr,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Bit { $($name),* }
        $($(#[$doc])* pub const $name: Cues = 1 << Bit::$name as u32;)*
        $($(#[$why])* pub const $group: Cues = $members;)*

        pub fn named(name: &str) -> Option<Cues> {
            match name {
                $(stringify!($name) => Some($name),)*
                $(stringify!($group) => Some($group),)*
                _ => None,
            }
        }
    };
}

cues! {
    // Shapes.
    WORD NUMBER VERSION PATH HASH IDENT KEY FLAG ROUTE REF COLOUR LINES COMMAND SPEC TAGGED
    /// It was in backticks.
    CODE
    /// Its shape alone does not show that it is a name.
    VAGUE
    /// It starts with a capital; it has a hyphen; it is a folder beside the project; it is a value as code writes one.
    CAPITAL SLUG OUTSIDE LITERAL

    // Punctuation and grammar. `BUT` starts a clause that owes nothing to the one before, and `WHICH` one that does.
    STOP COMMA COLON DASH OPEN CLOSE QUOTE AND OR BUT WHICH FILLER BE IN ON TO FROM OF ARROW YES NO TICK NOT NONE ALL
    /// After a name: something inside it is meant.
    INNER
    /// The word is the opposite of its other cues: "unpushed".
    UN
    /// A name that follows "a" or "an".
    INDEFINITE

    // Mood and tense.
    PLAN NEED IF AFTER DOUBT HEARSAY PAST LOG WAS DONE NOW EXAMPLE EXCEPT ABOUT ELSEWHERE
    /// A word that announces a plan only where it leads, as "next" does.
    AGENDA
    /// A verb's plain form, which may be an instruction; one that tells of a deed.
    BASE TOLD
    /// What one does to something that is already there; what a program does when it runs.
    VISIT RUNTIME

    // What is said, and of what.
    CREATE CHANGE DELETE MOVE REPLACE EXIST HOLD COMMITTED TRACKED STAGED PUSH MERGE CLEAN AHEAD SYNCED RUNNING CURRENT
    DEFAULT RELEASE USES FILE COMMIT HEAD BRANCH TRUNK REMOTE TREE WORK SYMBOL SETTING METHOD IMAGE CONTAINER LINE
    /// Something else than a commit of this repository that has a hexadecimal id.
    OTHER_ID;

    /// A name that is looked for in the code.
    TERM = IDENT | KEY | FLAG | ROUTE,
    NAME = TERM | PATH | HASH | REF | COLOUR | SPEC,
    NOUN = FILE | SYMBOL | SETTING,
    WRITE = CREATE | CHANGE,
    AUX = BE | HOLD,
    LINK = COLON | DASH,
    /// What ends a clause.
    BREAK = STOP | COMMA | DASH | OPEN | CLOSE | AND | BUT | WHICH | IF | AFTER | EXCEPT,
    /// What git can say of a file.
    STATUS = COMMITTED | TRACKED | STAGED,
    /// Words that do not narrow what is said of the checkout as a whole.
    GIT = AUX | NOT | ALL | WORK | COMMIT | COMMITTED | BRANCH | TREE | TICK | NUMBER | AND | DONE | INNER | OF,
}
