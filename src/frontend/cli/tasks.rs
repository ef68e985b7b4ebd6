//! The commands for people who work in tasks: `show`, `log`, `export` and `done`.

use anyhow::{Context, Result};
use clap::Args;

use super::{Shell, json};
use crate::handover::task;
use crate::{render, text};

#[derive(Args)]
pub struct NameArgs {
    /// A slot, id or exact title
    pub handover: String,
}

impl Shell {
    pub(super) fn show(&self, NameArgs { handover }: NameArgs) -> Result<()> {
        let (shown, now) = (self.app.audit_handover(&self.caller, &handover)?, self.app.now);
        self.output.show(json::LoadOutput::of(&shown, true, now), || render::load::for_person(&shown, now))
    }

    pub(super) fn log(&self, NameArgs { handover }: NameArgs) -> Result<()> {
        let (task, now) = (self.app.task(&handover)?, self.app.now);
        let steps = task::milestones(&task);
        let output: Vec<_> = steps.iter().map(|step| json::LogStep::of(step, now)).collect();
        self.output.show(output, || render::task::log(&steps, now))
    }

    pub(super) fn export(&self, NameArgs { handover }: NameArgs) -> Result<()> {
        let export = render::task::export(&self.app.task(&handover)?)
            .context("that task has only a rescue, which quotes your prompts. Save a note for it first")?;
        if export.refuted > 0 {
            tracing::warn!("left out {} that the audit refuted", text::count(export.refuted, "line"));
        }
        self.output.show_verbatim(&export, || export.markdown.clone())
    }

    pub(super) fn done(&self, NameArgs { handover }: NameArgs) -> Result<()> {
        let card = self.app.finish(&handover)?;
        self.output.show(json::Summary::of(&card, self.app.now), || render::task::finished(&card))
    }
}
