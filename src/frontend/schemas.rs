//! `schemas/` is generated from the types. `UPDATE_SCHEMAS=1 cargo test schemas` writes it again.

use std::fs::DirEntry;
use std::path::Path;

use crate::audit::Audit;
use crate::frontend::cli::{json, sync};
use crate::frontend::mcp::Tool;
use crate::frontend::setup;
use crate::handover::Handover;
use crate::session::stats;
use schemars::schema_for;
use serde_json::Value;

#[test]
fn schemas_are_current() {
    let types = [
        ("record", schema_for!(Handover)),
        ("output/list", schema_for!(Vec<json::ListRow>)),
        ("output/summary", schema_for!(json::Summary)),
        ("output/log", schema_for!(Vec<json::LogStep>)),
        ("output/export", schema_for!(crate::render::task::Export)),
        ("output/save", schema_for!(json::SaveOutput)),
        ("output/load", schema_for!(json::LoadOutput)),
        ("output/audit", schema_for!(Audit)),
        ("output/auto", schema_for!(crate::frontend::auto::RunSummary)),
        ("output/stats", schema_for!(stats::Stats)),
        ("output/stats-what-if", schema_for!(stats::WhatIf)),
        ("output/error", schema_for!(json::ErrorOutput)),
        ("output/import", schema_for!(json::ImportOutput)),
        ("output/status", schema_for!(crate::frontend::cli::windows::StatusOutput)),
        ("output/sync", schema_for!(sync::SyncOutput)),
        ("output/install", schema_for!(setup::Report)),
        ("output/doctor", schema_for!(setup::Diagnosis)),
    ];
    let tools = Tool::ALL.map(|tool| (format!("tools/{}", tool.name()), tool.definition().schema_as_json_value()));
    let schemas: Vec<(String, Value)> =
        types.into_iter().map(|(name, it)| (name.into(), it.into())).chain(tools).collect();
    let dir = Path::new(env!("CARGO_MANIFEST_DIR")).join("schemas");
    for (name, schema) in &schemas {
        let path = dir.join(format!("{name}.json"));
        if std::env::var_os("UPDATE_SCHEMAS").is_some() {
            std::fs::write(&path, format!("{schema:#}\n")).unwrap();
        }
        let committed: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        assert!(committed == *schema, "{name}.json is stale: run `UPDATE_SCHEMAS=1 cargo test schemas`");
    }
    let count = |entry: std::io::Result<DirEntry>| entry.unwrap().path().read_dir().map_or(1, Iterator::count);
    assert_eq!(
        dir.read_dir().unwrap().map(count).sum::<usize>(),
        schemas.len(),
        "schemas/ holds a file that nothing generates"
    );
}
