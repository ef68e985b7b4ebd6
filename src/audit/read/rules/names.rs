//! Rules for what is said of a name in the code: where it is, what value it has, and which package provides it.

use crate::audit::claim::Stance::*;
use crate::audit::claim::{Assertion, Home, Name, Sort};
use crate::audit::manifest;
use crate::audit::read::cues::*;
use crate::audit::read::rule::{Effect::*, Rule, Spot, path_of, rules};
use crate::audit::read::shapes;

fn value(spot: &Spot) -> Option<Assertion> {
    // In a list, a value is that of the last name alone.
    spot.found.object.is_none_or(|_| spot.at + 1 == spot.found.subjects.end).then_some(())?;
    let said = spot.object().map(|value| value.text).or_else(|| Some(shapes::assignment(spot.token().whole)?.1))?;
    let home = spot.first(PATH).map(path_of).or(spot.file.map(str::to_owned));
    // A constant's text may be given without its quotes.
    let is_bare_text = spot.object().is_none() && spot.token().whole.contains(" = ") && shapes::is_ref(said);
    // `DRY_RUN=true` is how a switch is used, and not how it is set.
    let is_switch = spot.token().whole.ends_with("=true") && spot.first(DEFAULT).is_none();
    let is_value =
        (shapes::classify(said, true).0 & LITERAL != 0 || is_bare_text) && !spot.token().is(ROUTE) && !is_switch;
    // A value in brackets is the one that the name has, whatever the sentence goes on to do.
    let is_default = spot.first(DEFAULT | OPEN).is_some() && (spot.first(DEFAULT).is_some() || spot.token().is(KEY));
    let (name, value) = (spot.token().text.into(), said.into());
    is_value.then_some(Assertion::Value { name, value, home, is_default })
}

fn package(spot: &Spot, is_there: bool) -> Option<Assertion> {
    let (name, version) = shapes::spec(spot.token().text).map_or((spot.token().text, None), |it| (it.0, Some(it.1)));
    let version = version.or(spot
        .object()
        .filter(|it| {
            it.is(LITERAL)
                && !it.text.contains(['/', ','])
                && !it.text.parse::<u32>().is_ok_and(|it| it > 99 || it == 0)
                && spot.at + 1 == spot.found.subjects.end
        })
        .map(|it| it.text.trim_start_matches(['v', '^', '~'])));
    // "Better Auth 1.6" and "Tailwind CSS v4" are named by two words.
    let second =
        spot.tokens.get(spot.at + 1).filter(|it| it.is(CAPITAL) && version.is_some() && !spot.token().is(SPEC));
    let name = second.map_or(name.into(), |second| format!("{name} {}", second.text));
    let is_vague = !spot.token().is(SPEC) && spot.first(USES | PATH).is_none_or(|it| it.is(VAGUE));
    let is_word = |it: &str| it.is_ascii() && it.contains(char::is_alphabetic) && !it.contains(['/', '*', '\\', '+']);
    let is_name = spot.token().is(SPEC) || is_word(&name) && !spot.token().is(HASH);
    is_name.then(|| Assertion::Dependency { name, version: version.map(str::to_owned), is_there, is_vague })
}

/// In another script, a long Latin compound is no word of the language. Elsewhere only its kin can make it a package.
fn hyphenated(spot: &Spot) -> Option<Assertion> {
    let (name, before) = (spot.token().text.to_owned(), spot.tokens[..spot.at].last());
    let is_foreign = before.is_some_and(|it| it.text.starts_with(|c: char| c.is_alphabetic() && !c.is_ascii()));
    let is_long = name.matches('-').count() > 1
        && name.split('-').all(|it| it.len() > 2 && it.bytes().all(|it| it.is_ascii_lowercase()));
    (shapes::is_ref(&name) && !name.contains('.')).then_some(Assertion::Dependency {
        name,
        version: None,
        is_there: true,
        is_vague: !(is_foreign && is_long),
    })
}

fn name(spot: &Spot, change: fn(&mut Name)) -> Option<Assertion> {
    let mut name = spot.name(spot.home());
    change(&mut name);
    match &name.home {
        Home::In(file) if manifest::lists_packages(file) && name.sort != Sort::Flag && !name.is_there => {
            package(spot, false)
        }
        _ => Some(Assertion::Name(name)),
    }
}

fn member(spot: &Spot) -> Option<Assertion> {
    Some(Assertion::Name(spot.name(Home::Of(spot.object()?.text.into()))))
}

/// The name after the colons of `tests/a.py::test_b`.
fn suffix(spot: &Spot) -> Option<Assertion> {
    let text = shapes::place(spot.token().text).1.trim_end_matches("()");
    let name = Name { text: text.into(), is_made: true, ..spot.name(Home::In(spot.subject())) };
    (shapes::is_identifier(text) && shapes::lines(text).is_none()).then_some(Assertion::Name(name))
}

rules! {
    "has-value" => Claims(Stated, value),
        when ["^^ @TERM ~DEFAULT* DEFAULT COLON %LITERAL", "@TERM NOUN|AUX|LINK|OPEN|COMMA* DEFAULT BE|LINK|TO|OF* %LITERAL",
            "DEFAULT OF @TERM BE %LITERAL", "@TERM AUX? 'set TO %LITERAL", "@TERM COLON|BE %LITERAL $", "<OF @KEY",
            "CHANGE+TOLD @TERM IN? PATH? FROM? LITERAL? TO %LITERAL !TO"]
        must ["Capped at `MAX_TRIES = 5`.", "The default for `MAX_TRIES` is now 5.", "Raised `max_tries` from 1 to 5."]
        not ["It fails with `MAX_TRIES=5`."]
    "value-beside" => Claims(Implied, value),
        when ["@KEY|IDENT+CODE NOUN? OPEN|DASH|TO|IN %LITERAL !TO|LINE", "!VAGUE @IDENT OPEN %LITERAL CLOSE",
            "^ !VAGUE @IDENT|KEY DASH? %NUMBER|LITERAL $", "%LITERAL WORD? WORD? OPEN @KEY CLOSE",
            "@KEY|IDENT+CODE FROM|LINK? LITERAL ARROW %LITERAL !ARROW", "@TERM ~TERM|BUT|LITERAL* DEFAULT BE|LINK|TO|OF* %LITERAL"]
        must ["It gives up at `MAX_TRIES` (5).", "| `MAX_TRIES` | 5 |\n|-|-|", "It makes 5 attempts (`MAX_TRIES`)."]
        not ["It gives up at `MAX_TRIES` (see above)."]
    "has-version" => Claims(Stated, |spot| package(spot, true)),
        when ["WRITE+TOLD|OTHER_ID|USES|OF @SPEC !TO", "LINK @CAPITAL|IDENT|PATH+VAGUE %NUMBER|VERSION $",
            "CAPITAL|LITERAL AND|COMMA @CAPITAL|IDENT|PATH+VAGUE %NUMBER|VERSION $", "^^ @CAPITAL|IDENT|PATH+VAGUE %NUMBER|VERSION $"]
        must ["**Build**: Vite 5", "Pinned `vite@5.1.0`."]
        not ["Expo 53 → 54"]
    "names-version" => Claims(Implied, |spot| package(spot, true)),
        when ["<FROM @SPEC %VERSION|NUMBER !TO", "<FROM @SPEC !TO", "FROM @SPEC+CODE WORD",
            "<FROM @CAPITAL|IDENT|SLUG|WORD|PATH+VAGUE %VERSION !TO", "<FROM @CAPITAL|PATH+VAGUE %NUMBER !TO|NOUN",
            "@CAPITAL|CODE|PATH+VAGUE LINK|OPEN %VERSION|NUMBER $", "<FROM @CAPITAL CAPITAL %VERSION|NUMBER !TO|NOUN", "'基于 @CAPITAL %VERSION",
            "^ <FROM @IDENT|'next %NUMBER $", "@CAPITAL|CODE+VAGUE VERSION ARROW %VERSION", "@WORD|CODE+VAGUE OPEN OTHER_ID %VERSION CLOSE"]
        must ["It runs on Next.js 15.5 here."]
        not ["We moved from Vite 5."]
    "removed" => Claims(Stated, |spot| name(spot, |name| name.is_there = false)),
        when ["^ <EXCEPT AUX* DELETE+TOLD NOUN* @TERM NOUN? FROM %PATH"]
        must ["Removed `zustand` from package.json.", "Removed `round_tax()` from `a.py`."]
        not ["Removed the call to `round_tax()` from `a.py`."]
    "defined-in" => Claims(Stated, |spot| name(spot, |name| name.is_made = true)),
        when ["CREATE+TOLD|'new NOUN* @TERM NOUN* OPEN|HOLD? IN|TO %PATH", "@TERM NOUN* AUX* CREATE+TOLD|HOLD IN|TO %PATH",
            "%PATH INNER|IN|LINK|COMMA|AUX* CREATE+TOLD|'new|HOLD NOUN* @TERM",
            "^^ SETTING ~COLON* COLON %PATH DASH CREATE? @TERM ."]
        must ["Added the `--preview` flag to `ship.py`.", "`a.py`: added TestRoundsHalfEven", "在 `a.rs` 中实现了 `tide`。"]
        not ["Added a call to `rate` in the checkout."]
    "placed-in" => Claims(Stated, |spot| name(spot, |_| {})),
        when ["@TERM NOUN|BE|OPEN|EXIST* IN %PATH", "OPEN @TERM CLOSE IN %PATH", "%PATH INNER @TERM", "@TERM NOUN|AUX|EXIST* OPEN|IN LINES"]
        must ["`round_tax` in `ship.py` rounds up."]
        not ["`round_tax` is called from `ship.py`."]
    "listed-with" => Claims(Implied, |spot| name(spot, |_| {})),
        when ["^ <COMMA|AND %PATH OPEN? LINES? CLOSE? LINK @IDENT", "@IDENT+CODE LINK? WORD|AUX* WORD|HOLD IN %PATH", "@IDENT|KEY WORD IN %PATH",
            "CREATE+TOLD @IDENT+SYMBOL AND ~BUT|PATH|IN|COMMA* IN %PATH", "@IDENT OPEN %PATH CLOSE", "@IDENT FROM %PATH", "%PATH @IDENT|KEY+CODE $",
            "^ @IDENT NOUN? LINK|ARROW %PATH $", "%PATH OPEN|COLON|ARROW @IDENT+CODE|KEY+CODE NOUN? $", "^^ %PATH LINK WRITE|SYMBOL NOUN* @IDENT",
            "^^ @IDENT+CODE LINK ~BREAK|PATH|CODE|TOLD* IN %PATH"]
        must ["| `a.py` (L2-9) | `ship()` sends it |\n|-|-|", "It uses estimateWidth() from layout.js."]
        not ["`a.py` is simpler than `ship()`."]
    "member-of" => Claims(Stated, member),
        when ["SYMBOL @IDENT IN %IDENT+CAPITAL $", "@IDENT SYMBOL IN|TO|ON %IDENT+CAPITAL", "^ %IDENT+CAPITAL COLON SYMBOL @IDENT"]
        must ["Метод `add_line` в `Shipment`.", "`Basket`: методы `add_row`, `drop_row`"]
        not ["`add_line` is like `Shipment`."]
    "added-to" => Claims(Implied, member),
        when ["CREATE+TOLD !CAPITAL @IDENT WORD? TO %IDENT+CAPITAL $", "^ %IDENT+CAPITAL HOLD? !CAPITAL @IDENT+SYMBOL",
            "^^ !CAPITAL @IDENT+CODE IN %IDENT+CAPITAL"]
        must ["Added `add_line` to `Shipment`."]
        not ["Passed `add_line` to `Shipment`."]
    "after-colons" => Claims(Stated, suffix),
        when ["@PATH"]
        must ["`tests/a.py::test_rounds` covers it."]
        not ["`tests/a.py:12` covers it."]
    "made" => Claims(Implied, |spot| name(spot, |name| (name.is_made, name.is_vague) = (true, !name.is_compound()))),
        when ["CREATE+TOLD|'new NOUN|METHOD* @TERM", "@IDENT SYMBOL", "METHOD IN|COLON? @ROUTE", "@ROUTE METHOD"]
        must ["BasketView component: logo and badge", "Added `POST /checkout`."]
        not ["It runs on GitHub."]
    "package-named" => Claims(Implied, |spot| package(spot, true)),
        when ["USES @CAPITAL|CODE+VAGUE $", "USES @CODE+VAGUE OF", "^ <DASH|OPEN !WORD+SLUG @WORD+CAPITAL|VAGUE+IDENT .",
            "^^ @WORD+CAPITAL|VAGUE+IDENT COLON ~BASE|CAPITAL|CODE|PATH ~BREAK", "@CODE+SLUG", "COMMA @WORD|VAGUE+IDENT COMMA|OPEN",
            "@CODE+VAGUE USES", "@SLUG 'crate", "CODE+VAGUE AND|COMMA @CODE+VAGUE", "@CODE+VAGUE AND|COMMA CODE+VAGUE"]
        must ["State is kept in Jotai.", "- **Tidekit** - client state"]
        not ["It was fine."]
    "package-like" => Claims(Implied, hyphenated),
        when ["!CAPITAL @WORD+SLUG"]
        must ["It hashes them with the help expo-crypto gives."]
        not ["It hashes them."]
    "script-like" => Claims(Implied, |spot| Some(Assertion::Script { runner: "npm".into(), name: spot.token().text.into() })),
        when ["@TAGGED"]
        must ["It starts with dev:watch."]
        not ["It starts with dev."]
    "named" => Claims(Implied, |spot| name(spot, |_| {})),
        when ["@TERM|COLOUR"]
        must ["A wrapper (`BasketView`) with one entry point.", "The database comes from SHOP_DB_PATH."]
        not ["A wrapper with one entry point."]
}
