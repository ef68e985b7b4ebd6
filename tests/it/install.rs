//! `install` and `uninstall` for the clients that are set up by editing their files.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{BIN, Ran, Sandbox, assert_has, assert_lacks, files, run, write};

const CLIENTS: [&str; 10] =
    ["cursor", "cline", "codex", "gemini", "copilot", "vscode", "opencode", "zed", "windsurf", "claude-desktop"];

fn for_all(sandbox: &Sandbox, command: &str) -> Ran {
    let clients = CLIENTS.iter().flat_map(|client| ["--client", client]);
    sandbox.setup(&[command].into_iter().chain(clients).collect::<Vec<_>>())
}

fn contents(sandbox: &Sandbox) -> BTreeMap<PathBuf, String> {
    files(&sandbox.home).into_iter().map(|path| (path.clone(), text(&path))).collect()
}

fn text(path: &Path) -> String {
    fs::read_to_string(path).unwrap()
}

fn value(path: &Path) -> Value {
    serde_json::from_str(&text(path)).unwrap()
}

#[test]
fn every_client_goes_in_once_and_out_without_a_trace() {
    let sandbox = Sandbox::new();
    let before = contents(&sandbox);
    assert_has(&for_all(&sandbox, "install").ok(), "/hooks");
    let installed = contents(&sandbox);
    let clines_hooks = if cfg!(windows) { 0 } else { 5 };
    assert_eq!(installed.len(), before.len() + 14 + clines_hooks, "{:#?}", installed.keys());
    assert_eq!(for_all(&sandbox, "install").ok().matches("already installed").count(), CLIENTS.len());
    assert_eq!(contents(&sandbox), installed);
    sandbox.setup(&["uninstall"]).ok();
    assert_eq!(contents(&sandbox), before);
    assert_eq!(sandbox.home.read_dir().unwrap().count(), 1, "only .gitconfig was there");
}

#[test]
fn uninstall_restores_every_file_byte_for_byte() {
    let other_hook = r#"{"hooks": {"SessionStart": [{"hooks": [{"command": "other"}]}], "Stop": []}, "version": 1}"#;
    for (json, toml) in [
        ("", ""),
        ("{}", "[mcp_servers]"),
        ("// 潮 only a comment", "# 潮 only a comment"),
        (r#"{"mcpServers":{},"servers":{},"mcp":{},"context_servers":{},"hooks":{}}"#, "mcp_servers = {}"),
        (r#"{"z":1,"mcpServers":{"other":{"command":"潮"}},"a":[1,2]}"#, "mcp_servers.other.command = '潮'\nz=1"),
        (
            "\u{feff}{\r\n\t// 潮\r\n\t\"theme\": \"dark\", /* why */\r\n}\r\n",
            "\u{feff}# 潮\r\n[mcp_servers.other] # why\r\ncommand = 'x'\r\n\r\n# about z\r\n[z]\r\n",
        ),
        (other_hook, "mcp_servers = { other = { command = 'x' } }\n"),
    ] {
        let sandbox = Sandbox::new();
        for_all(&sandbox, "install").ok();
        let is_config = |path: &PathBuf| path.extension().is_some_and(|it| it == "json" || it == "toml");
        let (configs, others): (Vec<_>, Vec<_>) = files(&sandbox.home).into_iter().partition(is_config);
        others.iter().filter(|path| path.extension().is_some()).for_each(|script| fs::remove_file(script).unwrap());
        for path in &configs {
            write(path, if path.ends_with("config.toml") { toml } else { json });
        }
        let before = contents(&sandbox);

        for_all(&sandbox, "install").ok();
        for path in &configs {
            let (old, new) = (&before[path], text(path));
            assert_has(&new, "clear-resume");
            for kept in ["潮", "why", "about z", "other", "\u{feff}"] {
                assert_eq!(new.contains(kept), old.contains(kept), "{kept} in {new}");
            }
            assert!(!old.contains('\r') || !new.replace("\r\n", "").contains('\n'), "mixed line ends in {new:?}");
        }
        assert_eq!(for_all(&sandbox, "install").ok().matches("already installed").count(), CLIENTS.len());
        for_all(&sandbox, "uninstall").ok();
        assert_eq!(contents(&sandbox), before);
    }
}

#[test]
fn later_edits_outlive_a_second_install_and_the_uninstall() {
    let sandbox = Sandbox::new();
    let (gemini, codex) = (sandbox.home.join(".gemini/settings.json"), sandbox.home.join(".codex/config.toml"));
    write(&gemini, "{\n  \"theme\": \"dark\"\n}\n");
    for_all(&sandbox, "install").ok();

    let mut edited = value(&gemini);
    edited["theme"] = json!("light");
    edited["mcpServers"]["handover"]["trust"] = json!(true);
    edited["hooks"]["BeforeAgent"][0]["hooks"][0]["timeout"] = json!(5);
    edited["hooks"]["SessionStart"][0]["hooks"].as_array_mut().unwrap().push(json!({"command": "mine"}));
    write(&gemini, format!("{edited:#}"));
    write(&codex, text(&codex) + "\n# mine\n[mcp_servers.mine]\ncommand = 'x'\n");
    for_all(&sandbox, "install").ok();
    assert_eq!(value(&gemini), edited);

    sandbox.setup(&["uninstall"]).ok();
    assert_eq!(
        value(&gemini),
        json!({"theme": "light", "hooks": {"SessionStart": [{"hooks": [{"command": "mine"}]}]}})
    );
    assert_eq!(text(&codex).trim_start(), "# mine\n[mcp_servers.mine]\ncommand = 'x'\n");
}

#[test]
fn a_server_that_was_commented_out_beside_ours_outlives_the_uninstall() {
    let sandbox = Sandbox::new();
    let path = sandbox.home.join(".cursor/mcp.json");
    sandbox.setup(&["install", "--client", "cursor"]).ok();
    write(&path, text(&path).replace("    \"handover\"", "    // \"mine\": {},\n    \"handover\""));
    sandbox.setup(&["uninstall"]).ok();
    assert_eq!(text(&path), "{\n  \"mcpServers\": {\n    // \"mine\": {},\n  }\n}\n");
}

#[test]
fn a_file_that_cannot_take_our_entry_is_left_alone_and_stops_no_other_client() {
    for (client, file, content, cause) in [
        ("cursor", ".cursor/hooks.json", "{\"a\": 1\n\"b\": 2}", "not valid JSON"),
        ("cursor", ".cursor/mcp.json", "[]", "not a JSON object"),
        ("cursor", ".cursor/mcp.json", r#"{"mcpServers": 3}"#, "mcpServers is not an object"),
        ("cursor", ".cursor/mcp.json", r#"{"mcpServers": {"handover": {"command": "uvx"}}}"#, "already named"),
        ("codex", ".codex/config.toml", "a = 1\nb = ", "line 2"),
        ("codex", ".codex/config.toml", "[mcp_servers.handover]\nurl = 'x'", "already named"),
    ] {
        let sandbox = Sandbox::new();
        let path = sandbox.home.join(file);
        write(&path, content);
        let ran = sandbox.setup(&["install", "--client", client, "--client", "gemini"]);
        assert_eq!(ran.code, Some(2), "{ran:#?}");
        assert_has(&ran.out, cause);
        assert!(sandbox.home.join(".gemini/settings.json").exists());
        sandbox.setup(&["uninstall"]).ok();
        assert_eq!((files(path.parent().unwrap()), text(&path)), (vec![path], content.to_owned()));
    }
}

#[test]
fn a_dry_run_shows_the_change_and_makes_none() {
    let sandbox = Sandbox::new();
    write(sandbox.home.join(".cursor/mcp.json"), "{\n  \"private\": 1,\n  \"mcpServers\": {}\n}\n");
    for (command, shown) in [("install", "+    \"handover\": {"), ("uninstall", "-    \"handover\": {")] {
        let before = contents(&sandbox);
        let out = sandbox.setup(&[command, "--client", "cursor", "--dry-run"]).ok();
        assert_has(&out, shown);
        assert_lacks(&out, "private");
        assert_eq!(contents(&sandbox), before);
        sandbox.setup(&[command, "--client", "cursor"]).ok();
    }
}

#[test]
fn without_claude_code_it_tests_itself_prints_the_config_and_names_other_clients() {
    let sandbox = Sandbox::new();
    write(sandbox.home.join(".codex/config.toml"), "");
    let out = sandbox.setup(&["install"]).ok();
    for part in ["\"mcpServers\"", "install --client codex", "saved, audited and loaded"] {
        assert_has(&out, part);
    }
    assert_lacks(&out, "cursor");
    assert!(!sandbox.store().exists());
    assert_eq!(sandbox.setup(&["install", "--client", "claude-code"]).code, Some(2));
}

#[test]
fn a_moved_store_is_named_to_servers_that_get_no_environment() {
    let sandbox = Sandbox::new();
    let (store, codex) = (sandbox.root.join("潮 store"), sandbox.root.join("codex home"));
    let mut command = sandbox.setup_command(BIN);
    command.env("CLEAR_RESUME_HOME", &store).env("CODEX_HOME", &codex);
    run(command.args(["install", "--client", "codex"]), "").ok();
    let config: toml_edit::DocumentMut = text(&codex.join("config.toml")).parse().unwrap();
    assert_eq!(config["mcp_servers"]["handover"]["env"]["CLEAR_RESUME_HOME"].as_str(), store.to_str());

    run(sandbox.setup_command(BIN).env("CODEX_HOME", &codex).arg("uninstall"), "").ok();
    assert_eq!(codex.read_dir().unwrap().count(), 0, "Codex will not start if the folder that it is told of is gone");
}

#[test]
fn a_read_only_file_stops_its_client_before_any_change() {
    let sandbox = Sandbox::new();
    let path = sandbox.home.join(".cursor/hooks.json");
    write(&path, "{}");
    let mut permissions = path.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    let before = contents(&sandbox);
    assert_has(&sandbox.setup(&["install", "--client", "cursor"]).err, "read-only");
    assert_has(&sandbox.setup(&["install", "--client", "cursor", "--dry-run"]).ok(), "hook --client cursor");
    assert_eq!(contents(&sandbox), before);
}

#[test]
fn a_bad_option_is_refused() {
    let sandbox = Sandbox::new();
    assert_has(&sandbox.setup(&["install", "--config", "relay=often"]).err, "relay cannot be \"often\"");
    assert_has(&sandbox.setup(&["install", "--config", "relay"]).err, "KEY=VALUE");
}

#[cfg(unix)]
#[test]
fn a_symlink_stays_a_symlink_and_its_file_keeps_its_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let sandbox = Sandbox::new();
    let (link, file) = (sandbox.home.join(".gemini/settings.json"), sandbox.root.join("dotfiles/gemini.json"));
    write(&file, "{}");
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    fs::create_dir(link.parent().unwrap()).unwrap();
    symlink("../../dotfiles/gemini.json", &link).unwrap();

    for (command, is_installed) in [("install", true), ("uninstall", false)] {
        sandbox.setup(&[command, "--client", "gemini"]).ok();
        assert!(link.is_symlink());
        assert_eq!(text(&file).contains("handover"), is_installed);
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o640);
        assert_eq!(files(file.parent().unwrap()).len(), 1);
    }
}

#[cfg(unix)]
#[test]
fn a_binary_at_an_awkward_path_takes_over_and_its_hook_runs_in_a_shell() {
    let sandbox = Sandbox::new();
    sandbox.setup(&["install", "--client", "gemini"]).ok();
    let binary = sandbox.root.join("潮 汐 \\ it's $x/clear-resume");
    fs::create_dir(binary.parent().unwrap()).unwrap();
    // A copy made by this process could be held open by another test's child, and refuse to run.
    run(sandbox.command("cp").arg(BIN).arg(&binary), "").ok();
    run(sandbox.setup_command(&binary).args(["install", "--client", "gemini"]), "").ok();

    let path = sandbox.home.join(".gemini/settings.json");
    let settings = value(&path);
    assert_eq!(settings["mcpServers"]["handover"]["command"].as_str(), binary.to_str());
    let [group] = &settings["hooks"]["SessionStart"].as_array().unwrap()[..] else { panic!("{settings:#}") };
    run(sandbox.command(BIN).arg("save"), "Read the gauge.").ok();
    let event =
        json!({"hook_event_name": "SessionStart", "source": "startup", "session_id": "s", "cwd": sandbox.project});
    let hook = group["hooks"][0]["command"].as_str().unwrap();
    assert_has(&run(sandbox.command("sh").args(["-c", hook]), event.to_string()).ok(), "Read the gauge.");

    run(sandbox.setup_command(&binary).arg("uninstall"), "").ok();
    assert!(!path.exists());
}

/// Where `install` found the binary, and what becomes of that place.
#[cfg(unix)]
mod lasting {
    use std::os::unix::fs::symlink;

    use super::*;

    fn unpack(sandbox: &Sandbox, folder: &str) -> PathBuf {
        let binary = sandbox.root.join(folder).join("clear-resume");
        fs::create_dir_all(binary.parent().unwrap()).unwrap();
        run(sandbox.command("cp").arg(BIN).arg(&binary), "").ok();
        binary
    }

    /// Installs through `program`, with `bin` as the `PATH`, and returns the command that the config then names.
    fn install(sandbox: &Sandbox, program: impl AsRef<std::ffi::OsStr>) -> PathBuf {
        let mut command = sandbox.setup_command(program);
        run(command.env("PATH", sandbox.root.join("bin")).args(["install", "--client", "gemini"]), "").ok();
        let settings = value(&sandbox.home.join(".gemini/settings.json"));
        let server = settings["mcpServers"]["handover"]["command"].as_str().unwrap();
        assert_has(settings["hooks"]["SessionStart"][0]["hooks"][0]["command"].as_str().unwrap(), server);
        server.into()
    }

    #[test]
    fn a_package_managers_link_is_named_and_outlives_an_upgrade() {
        let sandbox = Sandbox::new();
        let (old, link) = (unpack(&sandbox, "pkgs/0.3"), sandbox.root.join("bin/clear-resume"));
        fs::create_dir(link.parent().unwrap()).unwrap();
        symlink("../pkgs/0.3/clear-resume", &link).unwrap();
        for program in [Path::new("clear-resume"), &link, &old] {
            assert_eq!(install(&sandbox, program), link);
        }

        fs::rename(sandbox.root.join("pkgs/0.3"), sandbox.root.join("pkgs/0.4")).unwrap();
        fs::remove_file(&link).unwrap();
        symlink("../pkgs/0.4/clear-resume", &link).unwrap();
        assert_has(&run(sandbox.setup_command(&link).arg("doctor"), "").ok(), "settings.json runs this binary");
    }

    #[test]
    fn a_linked_folder_is_named_too_and_another_binary_on_the_path_is_not() {
        let sandbox = Sandbox::new();
        let file = unpack(&sandbox, "pkgs/0.3");
        unpack(&sandbox, "bin");
        assert_eq!(install(&sandbox, &file), file);
        symlink("0.3", sandbox.root.join("pkgs/current")).unwrap();
        let linked = sandbox.root.join("pkgs/current/clear-resume");
        assert_eq!(install(&sandbox, &linked), linked);
    }

    #[test]
    fn a_binary_in_a_cache_is_copied_and_outlives_the_sweep() {
        let sandbox = Sandbox::new();
        for folder in ["home/.npm/_npx/3fa9/node_modules/native/bin", "uv/archive-v0/x1/bin"] {
            let cached = unpack(&sandbox, folder);
            let named = install(&sandbox, &cached);
            fs::remove_file(cached).unwrap();
            assert!(named.starts_with(sandbox.store()), "{named:?}");
            assert_eq!(install(&sandbox, &named), named);
        }
    }
}
