//! The commands that save, find, load and check handovers.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::tasks::NameArgs;
use super::{Shell, json};
use crate::app::list::ListRequest;
use crate::app::load::Receipt;
use crate::app::save;
use crate::audit::{Audit, ClaimStatus, Verdict};
use crate::handover::{Id, Mode};
use crate::refusal::Interface;
use crate::render::load::Reader;
use crate::render::{self, report};
use crate::session::outcome::{Listed, Saved};
use crate::{note, text};

/// An audit of more claims than this counts the verified ones and does not list them.
const SHORT_REPORT: usize = 12;
const UNLIMITED: usize = usize::MAX / 2;

#[derive(Args)]
pub struct SaveArgs {
    /// The note, in Markdown [default: standard input]
    file: Option<PathBuf>,
    /// What to call it [default: the note's heading or goal]
    #[arg(long)]
    title: Option<String>,
    /// clear: loads by itself. passphrase: only when asked for [default: clear]
    #[arg(long, value_parser = PossibleValuesParser::new(["clear", "passphrase"]).map(mode))]
    mode: Option<Mode>,
    /// The handover that this one corrects
    #[arg(long, value_name = "HANDOVER")]
    replaces: Option<String>,
    /// A carried item that no longer holds, or "all"
    #[arg(long, value_name = "ITEM")]
    retire: Vec<String>,
    /// Something that the user said and that still holds, quoted exactly
    #[arg(long = "rule", alias = "rules", value_name = "WORDS")]
    rules: Vec<String>,
    /// Any agent's transcript, for the user's words, the trail and command claims
    #[arg(long, value_name = "FILE")]
    transcript: Option<PathBuf>,
}

#[derive(Args, Default)]
pub struct ListArgs {
    /// Words in a title, a note, a decision or what you said
    query: Option<String>,
    /// Include the archive
    #[arg(long)]
    all: bool,
    /// Show at most this many
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Skip this many first
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    offset: usize,
    /// With --json, give each task once, as the text does, and not every handover
    #[arg(long)]
    tasks: bool,
    /// Only those that a session has loaded since this time, such as 2026-03-01T00:00:00Z
    #[arg(long, value_name = "TIME")]
    loaded_since: Option<chrono::DateTime<chrono::Utc>>,
}

#[derive(Args)]
pub struct LoadArgs {
    /// A slot, id or exact title, or "last" for a rescue [default: the one that a new session would get]
    handover: Option<String>,
    /// Leave it waiting
    #[arg(long)]
    peek: bool,
}

#[derive(Args)]
pub struct DropArgs {
    /// A slot, id or exact title
    handover: String,
    /// Erase it and its copies. This cannot be undone
    #[arg(long)]
    forever: bool,
}

#[derive(Args)]
pub struct AuditArgs {
    /// Any Markdown file [default: standard input]
    #[arg(group = "what")]
    file: Option<PathBuf>,
    /// Check this text instead
    #[arg(long, group = "what", value_name = "TEXT", allow_hyphen_values = true)]
    claim: Option<String>,
    /// Check a stored handover instead
    #[arg(long, group = "what")]
    handover: Option<String>,
    /// Any agent's transcript, for claims such as "tests pass"
    #[arg(long, value_name = "FILE", conflicts_with = "handover")]
    transcript: Option<PathBuf>,
    /// Show every claim with the rule that read it, and what was taken for no claim
    #[arg(long)]
    explain: bool,
}

#[derive(Args)]
pub struct RescueArgs {
    /// Any agent's transcript [default: that of the last session to stop in this project]
    #[arg(long, value_name = "FILE")]
    transcript: Option<PathBuf>,
}

fn mode(name: String) -> Mode {
    if name == "passphrase" { Mode::Passphrase } else { Mode::Clear }
}

impl Shell {
    pub(super) fn save(
        &self,
        SaveArgs { file, title, mode, replaces, retire, rules, transcript }: SaveArgs,
    ) -> Result<()> {
        let request =
            save::SaveRequest { body: read_note(file.as_deref())?, title, mode, replaces, retire, rules, transcript };
        self.show_saved(&self.app.save(&self.caller, request)?)
    }

    pub(super) fn rescue(&self, RescueArgs { transcript }: RescueArgs) -> Result<()> {
        self.show_saved(&self.app.rescue(&self.caller, transcript.as_deref(), false)?)
    }

    fn show_saved(&self, saved: &Saved) -> Result<()> {
        if let Some(why) = saved.unread.as_ref().filter(|_| self.output.json) {
            tracing::warn!("{why}");
        }
        self.output
            .show(json::SaveOutput::of(saved, self.app.now), || render::save::reply(saved, Interface::CommandLine))
    }

    pub(super) fn list(&self, ListArgs { query, all, limit, offset, tasks, loaded_since }: ListArgs) -> Result<()> {
        let (query, now) = (query.as_deref(), self.app.now);
        let request = ListRequest { query, all, by_task: tasks || !self.output.json, offset, limit, loaded_since };
        let Listed { rows, has_more, problems } = self.app.list(&self.caller, request)?;
        problems.iter().for_each(|problem| tracing::warn!("skipped: {problem}"));
        let summaries = rows.iter().filter(|_| self.output.json).map(|row| json::ListRow::of(row, now));
        let summaries: Vec<_> = summaries.collect();
        self.output.show(summaries, || match rows.is_empty() && !has_more {
            true => render::list::nothing(query),
            false => {
                let more = has_more.then(|| format!("\nThere are more: --offset {}", offset + rows.len()));
                render::columns::table(&rows, self.output.terminal(), now) + &more.unwrap_or_default()
            }
        })
    }

    pub(super) fn load(&self, LoadArgs { handover, peek }: LoadArgs) -> Result<()> {
        let turn = if peek { None } else { self.app.turn_to_load() };
        let Some(loaded) = self.app.load(&self.caller, handover.as_deref(), peek)? else {
            drop(turn);
            eprintln!("{}", render::list::NONE_PICKED);
            return self.list(ListArgs::default());
        };
        let receipt = Receipt::new(&loaded, &self.caller).holding(turn);
        let (reader, now) = (Reader::Onlooker { limit: UNLIMITED }, self.app.now);
        self.output.show(json::LoadOutput::of(&loaded, peek, now), || {
            render::load::context(&loaded, reader, &Id::random(), now)
        })?;
        if peek { Ok(()) } else { self.app.confirm(self.app.begin(), receipt) }
    }

    pub(super) fn drop(&self, DropArgs { handover, forever }: DropArgs) -> Result<()> {
        if forever {
            let erased = self.app.erase(&self.caller, &handover)?;
            let syncs = self.app.remote()?.is_some() && !self.app.store.is_unsynced(&erased.id);
            let json = serde_json::json!({ "id": erased.id, "erased": true, "drafts": erased.drafts, "related": erased.related });
            return self.output.show(json, || render::sharing::erased(&erased, syncs));
        }
        let card = self.app.drop(&handover)?;
        self.output.show(json::Summary::of(&card, self.app.now), || render::list::dropped(&card))
    }

    pub(super) fn restore(&self, NameArgs { handover }: NameArgs) -> Result<()> {
        let card = self.app.restore(&handover)?;
        let words = || format!("Restored {}. Pass-phrase: continue {}", render::label(&card), card.slot);
        self.output.show(json::Summary::of(&card, self.app.now), words)
    }

    pub(super) fn audit(
        &self,
        AuditArgs { file, claim, handover, transcript, explain }: AuditArgs,
    ) -> Result<ExitCode> {
        let (mut audit, drift): (Audit, _) = match handover {
            Some(name) => self.app.audit_handover(&self.caller, &name).map(|loaded| (loaded.audit, loaded.drift))?,
            None => {
                let text = claim.map_or_else(|| read_note(file.as_deref()), Ok)?;
                (self.app.audit_text(&self.caller, &text, transcript.as_deref())?, Vec::new())
            }
        };
        let through = if audit.claims.len() <= SHORT_REPORT { ClaimStatus::Verified } else { ClaimStatus::Unchecked };
        audit.passed_over.retain(|_| explain);
        let claims = || if explain { report::explained(&audit) } else { report::audit(&audit, through, UNLIMITED) };
        self.output.show(&audit, || claims() + &report::drift(&drift, UNLIMITED))?;
        Ok(ExitCode::from(match audit.verdict {
            Verdict::Failed => 1,
            Verdict::Incomplete => 3,
            _ => 0,
        }))
    }
}

/// Reads no further than it takes to know that a note is too long.
fn read_note(file: Option<&Path>) -> Result<String> {
    let file = file.filter(|path| *path != Path::new("-"));
    let name = file.map_or("standard input".into(), |path| text::line(&path.to_string_lossy(), 300));
    ensure!(file.is_some() || !io::stdin().is_terminal(), "give the note as a file, or pipe it in");
    let read = || {
        let source: Box<dyn Read> = match file {
            Some(path) => Box::new(File::open(path)?),
            None => Box::new(io::stdin()),
        };
        let mut bytes = Vec::new();
        source.take(note::MAX_BYTES as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
    };
    let bytes = read().with_context(|| format!("cannot read {name}"))?;
    note::check_size(bytes.len())?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!is_malformed && !text.contains('\0'), "{name} is not UTF-8 text. Save it as UTF-8");
    Ok(text.into_owned())
}
