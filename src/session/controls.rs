//! The hands-free settings of one window, which its user may set apart from all others.

use serde::{Deserialize, Serialize};

use crate::config::{Idle, Relay, Settings};

/// The settings that a window can have of its own.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dials {
    pub nudge: bool,
    pub nudge_at: u64,
    pub relay: Relay,
    pub idle: Idle,
}

/// What has been chosen for a window, and what is known of its client. The relay keeps its own count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Controls {
    /// The settings as its hooks see them. No other process is given the plugin's options. Only Claude Code has them.
    pub configured: Option<Dials>,
    pub nudge: Option<NudgeChoice>,
    pub idle: Option<Idle>,
    /// The latest that the nudge can come before the client compacts.
    pub nudge_cap: Option<u64>,
    /// Whether a handover has been asked for from outside, and the mod has yet to hear of it.
    pub wants_handover: bool,
    /// `None` until the mod has spoken.
    pub mod_listens: Option<bool>,
    /// Whether the client tells the mod what the idle handover needs; `None` until that is known.
    pub can_idle: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum NudgeChoice {
    Off,
    At(u64),
}

impl Dials {
    pub fn of(settings: &Settings) -> Dials {
        Dials { nudge: settings.auto_nudge, nudge_at: settings.nudge_at, relay: settings.relay, idle: settings.idle }
    }
}

impl Controls {
    /// `dials`, with what has been chosen for this window in their place.
    pub fn over(&self, dials: Dials) -> Dials {
        let (nudge, nudge_at) = match self.nudge {
            None => (dials.nudge, dials.nudge_at),
            Some(NudgeChoice::Off) => (false, dials.nudge_at),
            Some(NudgeChoice::At(size)) => (true, size),
        };
        Dials { nudge, nudge_at, idle: self.idle.unwrap_or(dials.idle), ..dials }
    }
}

impl std::str::FromStr for NudgeChoice {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (digits, unit) = text.strip_suffix('k').map_or((text, 1), |digits| (digits, 1000));
        match digits.parse::<u64>().ok().and_then(|number| number.checked_mul(unit)) {
            Some(size @ 1..) => Ok(NudgeChoice::At(size)),
            _ if text == "off" => Ok(NudgeChoice::Off),
            _ => Err("expected off or a number of tokens, such as 120k"),
        }
    }
}
