//! Settings, and where each came from. A variable beats a plugin option, which beats `config.toml`.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use toml_edit::DocumentMut;

/// How many times a window may clear and continue by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Relay {
    Off,
    Clears(u32),
    Unlimited,
}

/// When a store that has a remote syncs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SyncMode {
    On,
    /// Only when told to.
    Manual,
    /// Likewise, and what is saved meanwhile is never sent.
    Off,
}

/// What a window does when its user is away and its prompt cache is about to lapse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Idle {
    Off,
    Notify,
    Save,
    Clear,
}

/// The settings in force.
#[derive(Clone, Debug)]
pub struct Settings {
    pub auto_nudge: bool,
    pub nudge_at: u64,
    pub relay: Relay,
    pub idle: Idle,
    /// The absence after which the idle handover acts, if the cache lasts that long.
    pub idle_minutes: f64,
    pub idle_min_tokens: u64,
    pub max_age_days: f64,
    pub min_uncertainties: usize,
    pub sync: SyncMode,
    pub web: bool,
    /// Every setting, for display.
    pub shown: Vec<Shown>,
    /// Values that were passed over, and why.
    pub problems: Vec<String>,
}

/// A setting's value and its source.
#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
pub struct Shown {
    pub name: &'static str,
    pub value: String,
    pub source: String,
}

impl Settings {
    /// Settings from the environment and the text of `config.toml`. A bad value gives way to the next source.
    pub fn resolve(env: &dyn Fn(&str) -> Option<String>, file: &str) -> Settings {
        let mut problems = Vec::new();
        let file = file.parse().unwrap_or_else(|error: toml_edit::TomlError| {
            problems.push(format!("config.toml is ignored: {}", error.message()));
            DocumentMut::new()
        });
        let mut sources = Sources { env, file, shown: Vec::new(), problems };
        let positive = |text: &str| text.parse().ok().filter(|number: &f64| *number > 0.0);
        let tokens = |text: &str| positive(text).map(|number| number as u64);
        Settings {
            auto_nudge: sources.get("auto_nudge", "CLEAR_RESUME_AUTO", false, switch),
            nudge_at: sources.get("nudge_at", "CLEAR_RESUME_NUDGE_AT", 180_000, tokens),
            relay: sources.get("relay", "CLEAR_RESUME_RELAY", Relay::Off, |text| text.parse().ok()),
            idle: sources.get("idle", "CLEAR_RESUME_IDLE", Idle::Off, |text| text.parse().ok()),
            idle_minutes: sources.get("idle_minutes", "CLEAR_RESUME_IDLE_MINUTES", 55.0, positive),
            idle_min_tokens: sources.get("idle_min_tokens", "CLEAR_RESUME_IDLE_MIN_TOKENS", 100_000, tokens),
            max_age_days: sources.get("max_age_days", "CLEAR_RESUME_MAX_AGE_DAYS", 7.0, positive),
            min_uncertainties: sources.get("min_uncertainties", "NEXT_MIN_UNK", 3, |text| text.parse().ok()),
            sync: sources.get("sync", "CLEAR_RESUME_SYNC", SyncMode::On, SyncMode::parse),
            web: sources.get("web", "CLEAR_RESUME_WEB", false, switch),
            shown: sources.shown,
            problems: {
                let unknown = sources.file.iter().map(|(name, _)| format!("config.toml has no setting {name:?}"));
                sources.problems.into_iter().chain(unknown).collect()
            },
        }
    }
}

struct Sources<'a> {
    env: &'a dyn Fn(&str) -> Option<String>,
    /// The entries that have not been asked for yet.
    file: DocumentMut,
    shown: Vec<Shown>,
    problems: Vec<String>,
}

impl Sources<'_> {
    fn get<T: ToString>(
        &mut self,
        name: &'static str,
        variable: &str,
        default: T,
        parse: impl Fn(&str) -> Option<T>,
    ) -> T {
        let in_file = self.file.remove(name).and_then(|item| item.into_value().ok()).map(|value| match value {
            toml_edit::Value::String(text) => text.into_value(),
            toml_edit::Value::Integer(number) => number.value().to_string(),
            other => other.decorated("", "").to_string(),
        });
        let offers = [
            (variable, (self.env)(variable)),
            ("plugin option", (self.env)(&format!("CLAUDE_PLUGIN_OPTION_{}", name.to_uppercase()))),
            ("config.toml", in_file),
        ];
        let accepted = offers.into_iter().find_map(|(source, text)| {
            let text = text.filter(|text| !text.trim().is_empty())?;
            let value = parse(&text.trim().to_lowercase());
            if value.is_none() {
                self.problems.push(format!("{name} cannot be {text:?} (from {source})"));
            }
            Some((value?, source))
        });
        let (value, source) = accepted.unwrap_or((default, "default"));
        self.shown.push(Shown { name, value: value.to_string(), source: source.into() });
        value
    }
}

fn switch(text: &str) -> Option<bool> {
    match text {
        "1" | "true" | "on" | "yes" => Some(true),
        "0" | "false" | "off" | "no" => Some(false),
        _ => None,
    }
}

impl SyncMode {
    fn parse(text: &str) -> Option<SyncMode> {
        let switched = switch(text).map(|is_on| if is_on { SyncMode::On } else { SyncMode::Off });
        switched.or((text == "manual").then_some(SyncMode::Manual))
    }
}

impl fmt::Display for SyncMode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            SyncMode::On => "true",
            SyncMode::Manual => "manual",
            SyncMode::Off => "false",
        })
    }
}

impl Relay {
    /// What `on` means.
    pub const ON: Relay = Relay::Clears(3);
}

impl FromStr for Relay {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match (text.parse(), switch(text)) {
            (_, Some(false)) => Ok(Relay::Off),
            (Ok(clears), _) => Ok(Relay::Clears(clears)),
            (_, Some(true)) => Ok(Relay::ON),
            _ if text == "unlimited" => Ok(Relay::Unlimited),
            _ => Err("expected off, on, unlimited or a number"),
        }
    }
}

impl fmt::Display for Relay {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Relay::Off => f.write_str("off"),
            Relay::Clears(clears) => write!(f, "{clears}"),
            Relay::Unlimited => f.write_str("unlimited"),
        }
    }
}

impl FromStr for Idle {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let named = [Idle::Notify, Idle::Save, Idle::Clear].into_iter().find(|mode| mode.to_string() == text);
        named.or((switch(text) == Some(false)).then_some(Idle::Off)).ok_or("expected off, notify, save or clear")
    }
}

impl fmt::Display for Idle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolve(env: &[(&str, &str)], file: &str) -> Settings {
        Settings::resolve(&|name| env.iter().find(|(key, _)| *key == name).map(|(_, value)| value.to_string()), file)
    }

    #[test]
    fn a_variable_beats_an_option_which_beats_the_file() {
        let env = [("CLEAR_RESUME_NUDGE_AT", "1"), ("CLAUDE_PLUGIN_OPTION_NUDGE_AT", "2")];
        let file = "\u{feff}nudge_at = 3_000 # tokens\r\nauto_nudge = true # yes\r\nrelay = 'unlimited'";
        assert_eq!(resolve(&env, file).nudge_at, 1);
        assert_eq!(resolve(&env[1..], file).nudge_at, 2);
        let settings = resolve(&[], file);
        assert_eq!((settings.nudge_at, settings.auto_nudge, settings.relay), (3000, true, Relay::Unlimited));
        assert_eq!(resolve(&[], "").nudge_at, 180_000);
    }

    #[test]
    fn a_bad_value_gives_way_and_is_named() {
        let settings = resolve(&[("CLEAR_RESUME_NUDGE_AT", "-5")], "nudge_at = 9\nnudge = true");
        assert_eq!(settings.nudge_at, 9);
        assert_eq!(
            settings.problems,
            ["nudge_at cannot be \"-5\" (from CLEAR_RESUME_NUDGE_AT)", "config.toml has no setting \"nudge\""]
        );
    }
}
