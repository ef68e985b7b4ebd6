//! Rules for what is said of images and containers.

use crate::audit::claim::Stance::*;
use crate::audit::claim::{Assertion, ContainerState};
use crate::audit::read::cues::*;
use crate::audit::read::rule::{Effect::*, Rule, Spot, rules};

fn container(spot: &Spot) -> Option<Assertion> {
    let state = match (spot.first(DELETE), spot.affirms()) {
        (Some(_), _) => ContainerState::Absent,
        (None, true) => ContainerState::Running,
        (None, false) => ContainerState::Stopped,
    };
    Some(Assertion::Container { name: spot.token().whole.into(), state })
}

rules! {
    "image" => Claims(Stated, |spot| Some(Assertion::Image { name: spot.token().whole.into(), present: spot.first(DELETE).is_none() })),
        when ["^ CREATE|DELETE+TOLD|AUX|'rebuilt* IMAGE LINK|BE|RELEASE* @TAGGED", "CREATE+TOLD|'rebuilt @TAGGED OF? IMAGE", "^ @TAGGED IMAGE"]
        must ["Built the image `api:1.4`.", "- image: api:1.4 — pushed: no"]
        not ["The image is on localhost:8080."]
    "container" => Claims(Stated, container),
        when ["CONTAINER COLON? @CODE|SLUG|IDENT LINK|AUX|NOT* RUNNING|DELETE+TOLD", "@CODE|SLUG CONTAINER LINK|AUX|NOT* RUNNING|DELETE+TOLD",
            "^^ CONTAINER COLON @WORD LINK* RUNNING", "^ RUNNING+TOLD|DELETE+TOLD CONTAINER @CODE|SLUG", "^ RUNNING+TOLD|DELETE+TOLD @CODE|SLUG CONTAINER"]
        must ["The `shop-db` container is stopped.", "- container: db — status: running"]
        not ["The `shop-db` container holds the data."]
}
