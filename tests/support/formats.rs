//! Writes one session in the format of each client but Claude Code, with keys in the order that the client writes them.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::write;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Codex,
    /// Up to 0.142: calls and their outputs, and no items.
    OlderCodex,
    Gemini,
    /// One indented object.
    OlderGemini,
    Copilot,
    OpenCode,
    OpenCodeExport,
    Cline,
    Cursor,
}

#[derive(Clone, Debug)]
pub enum Happened {
    Prompt(String),
    Answer(String),
    /// A script, its exit code and its output.
    Run(String, i32, String),
    /// A file of the project.
    Edit(String),
    /// The text of a file that was read.
    Read(String),
    ApiError(String),
    /// A row as the client would write it.
    Row(String),
}

/// The context's size at every reply.
pub const TOKENS: u64 = 90_000;

fn milliseconds(n: usize) -> i64 {
    (1_767_225_600 + n as i64) * 1000
}

fn time(n: usize) -> String {
    json!(chrono::DateTime::from_timestamp_millis(milliseconds(n))).to_string()
}

impl Format {
    #[rustfmt::skip]
    pub const ALL: [Format; 9] = [Format::Codex, Format::OlderCodex, Format::Gemini, Format::OlderGemini, Format::Copilot,
        Format::OpenCode, Format::OpenCodeExport, Format::Cline, Format::Cursor];

    /// Writes a session in `project` below `folder`, and returns the name of its transcript.
    pub fn write(self, folder: &Path, project: &Path, session: &[Happened]) -> PathBuf {
        let rows: Vec<_> = session.iter().enumerate().flat_map(|(n, it)| self.rows(n, it, project)).collect();
        let (cwd, at) = (json!(project), time(0));
        let lines = |first: String| [first].iter().chain(&rows).flat_map(|row| [row, "\n"]).collect::<String>();
        let object = |fields: &str| indented(&format!(r#"{{{fields},"messages":[{}]}}"#, rows.join(",")));
        let (name, text) = match self {
            Format::Codex | Format::OlderCodex => (
                "sessions/2026/01/01/rollout-2026-01-01T00-00-00-t1.jsonl",
                lines(format!(r#"{{"timestamp":{at},"type":"session_meta","payload":{{"id":"t1","cwd":{cwd}}}}}"#)),
            ),
            Format::Gemini => {
                ("chats/session.jsonl", lines(r#"{"sessionId":"s1","projectHash":"0","kind":"main"}"#.into()))
            }
            Format::OlderGemini => ("chats/session.json", object(r#""sessionId":"s1","projectHash":"0""#)),
            Format::Copilot => {
                ("events.jsonl", lines(format!(r#"{{"type":"session.start","data":{{"context":{{"cwd":{cwd}}}}}}}"#)))
            }
            Format::OpenCode => return database(&folder.join("opencode.db"), "ses_1", project, &rows),
            Format::OpenCodeExport => {
                ("export.json", object(&format!(r#""info":{{"id":"ses_1","projectID":"0","directory":{cwd}}}"#)))
            }
            Format::Cline => {
                write(folder.join("s1/s1.json"), json!({ "cwd": cwd }).to_string());
                ("s1/s1.messages.json", object(&format!(r#""updated_at":{at},"agent":"lead","sessionId":"s1""#)))
            }
            Format::Cursor => ("s1.jsonl", rows.join("\n") + "\n"),
        };
        write(folder.join(name), text);
        folder.join(name)
    }

    fn rows(self, n: usize, happened: &Happened, project: &Path) -> Vec<String> {
        match (self, happened) {
            (_, Happened::Row(row)) => vec![row.clone()],
            (Format::Codex | Format::OlderCodex, _) => codex(n, happened, project, self == Format::OlderCodex),
            (Format::Gemini | Format::OlderGemini, _) => gemini(n, happened, self == Format::OlderGemini),
            (Format::Copilot, _) => copilot(n, happened, project),
            (Format::OpenCode | Format::OpenCodeExport, _) => vec![opencode(n, happened)],
            (Format::Cline, _) => cline(n, happened, project),
            (Format::Cursor, _) => Vec::from_iter(cursor(happened, project)),
        }
    }
}

fn codex(n: usize, happened: &Happened, project: &Path, is_older: bool) -> Vec<String> {
    let row = |outer: &str, kind: &str, fields: serde_json::Value| {
        format!(
            r#"{{"timestamp":{},"type":"{outer}","payload":{{"type":"{kind}",{}}}"#,
            time(n),
            &fields.to_string()[1..]
        )
    };
    let item = |kind: &str, fields: serde_json::Value| {
        let payload = format!(r#"{{"type":"item_completed","item":{{"type":"{kind}",{}}}"#, &fields.to_string()[1..]);
        format!(r#"{{"timestamp":{},"ordinal":{n},"type":"event_msg","payload":{payload}}}"#, time(n))
    };
    let said = |role: &str, text: &str, older: &str, newer: &str| {
        let content = json!([{ "type": "text", "text": text }]);
        let event = if is_older {
            row("event_msg", older, json!({ "message": text }))
        } else {
            item(newer, json!({ "content": content }))
        };
        vec![row("response_item", "message", json!({ "role": role, "content": content })), event]
    };
    let run = |script: &str, exit: i32, output: &str| {
        let (id, arguments) = (format!("call_{n}"), json!({ "cmd": script }).to_string());
        let reply = format!("Wall time: 0.1 seconds\nProcess exited with code {exit}\nOutput:\n{output}");
        if is_older {
            let call = row(
                "response_item",
                "function_call",
                json!({ "name": "exec_command", "arguments": arguments, "call_id": id }),
            );
            return vec![call, row("response_item", "function_call_output", json!({ "call_id": id, "output": reply }))];
        }
        let (command, cwd) =
            (json!(["/bin/bash", "-lc", script]), json!(format!("file://{}", project.display()).replace(' ', "%20")));
        let ended = item("CommandExecution", json!({ "aggregated_output": output, "exit_code": exit }));
        vec![
            row("response_item", "custom_tool_call", json!({ "call_id": id, "name": "exec", "input": arguments })),
            ended.replacen(r#""aggregated"#, &format!(r#""command":{command},"cwd":{cwd},"aggregated"#), 1),
            row("response_item", "custom_tool_call_output", json!({ "call_id": id, "output": reply })),
        ]
    };
    let mut rows = match happened {
        Happened::Prompt(text) => return said("user", text, "user_message", "UserMessage"),
        Happened::ApiError(text) if is_older => return vec![row("event_msg", "error", json!({ "message": text }))],
        Happened::ApiError(text) => {
            return vec![row("event_msg", "task_complete", json!({ "error": { "message": text } }))];
        }
        Happened::Answer(text) => said("assistant", text, "agent_message", "AgentMessage"),
        Happened::Run(script, exit, output) => run(script, *exit, output),
        Happened::Read(text) => run(&format!("cat {n}"), 0, text),
        Happened::Edit(file) => {
            let changes = json!({ project.join(file).to_str().unwrap(): { "type": "update" } });
            let fields = json!({ "changes": changes, "status": "completed" });
            vec![if is_older { row("event_msg", "patch_apply_end", fields) } else { item("FileChange", fields) }]
        }
        Happened::Row(_) => unreachable!(),
    };
    let info = json!({ "last_token_usage": { "input_tokens": TOKENS }, "model_context_window": 258_400 });
    rows.push(row("event_msg", "token_count", json!({ "info": info })));
    rows
}

fn gemini(n: usize, happened: &Happened, is_older: bool) -> Vec<String> {
    let row = |id: &str, kind: &str, rest: String| {
        format!(r#"{{"id":"{id}{n}","timestamp":{},"type":"{kind}",{rest}}}"#, time(n))
    };
    let reply = |text: &str, calls: &str| {
        row("m", "gemini", format!(r#""content":{},"tokens":{{"input":{TOKENS}}}{calls}"#, json!(text)))
    };
    let (tool, arguments, output) = match happened {
        Happened::Prompt(text) => return vec![row("m", "user", format!(r#""content":{}"#, json!([{ "text": text }])))],
        Happened::ApiError(text) => return vec![row("m", "error", format!(r#""content":{}"#, json!(text)))],
        Happened::Answer(text) => return vec![reply(text, "")],
        Happened::Run(script, exit, output) => {
            let exit = if *exit == 0 { String::new() } else { format!("\nExit Code: {exit}") };
            let output =
                format!("<untrusted_context>\nOutput: {output}{exit}\nProcess Group PGID: 7\n</untrusted_context>");
            ("run_shell_command", json!({ "command": script }), output)
        }
        Happened::Edit(file) => ("replace", json!({ "file_path": file }), "Successfully modified".into()),
        Happened::Read(text) => ("read_file", json!({ "file_path": "a" }), text.clone()),
        Happened::Row(_) => unreachable!(),
    };
    let result = json!([{ "functionResponse": { "name": tool, "response": { "output": output } } }]);
    let call = |rest: &str| reply("", &format!(r#","toolCalls":[{{"name":"{tool}","args":{arguments},{rest}}}]"#));
    let done = call(&format!(r#""status":"success","result":{result}"#));
    if is_older {
        return vec![done];
    }
    let set = format!(r#"{{"$set":{{"lastUpdated":{}}}}}"#, time(n));
    vec![call(r#""status":"scheduled""#), done, row("r", "user", format!(r#""content":{result}"#)), set]
}

fn copilot(n: usize, happened: &Happened, project: &Path) -> Vec<String> {
    let row = |kind: &str, data: String| format!(r#"{{"type":"{kind}","data":{data},"timestamp":{}}}"#, time(n));
    let usage = row("session.usage_record", json!({ "usage": { "inputTokens": TOKENS } }).to_string());
    let (tool, arguments, output) = match happened {
        Happened::Prompt(text) => return vec![row("user.message", json!({ "content": text }).to_string())],
        Happened::ApiError(text) => return vec![row("session.error", json!({ "message": text }).to_string())],
        Happened::Answer(text) => return vec![usage, row("assistant.message", json!({ "content": text }).to_string())],
        Happened::Run(script, exit, output) => {
            ("bash", json!({ "command": script }), format!("{output}\n<shellId: {n} completed with exit code {exit}>"))
        }
        Happened::Edit(file) => ("edit", json!({ "path": project.join(file) }), "Updated".into()),
        Happened::Read(text) => ("view", json!({ "path": "a" }), text.clone()),
        Happened::Row(_) => unreachable!(),
    };
    let result = json!({ "content": output, "detailedContent": output });
    vec![
        usage,
        row("tool.execution_start", format!(r#"{{"toolCallId":"c{n}","toolName":"{tool}","arguments":{arguments}}}"#)),
        row("tool.execution_complete", format!(r#"{{"toolCallId":"c{n}","success":true,"result":{result}}}"#)),
    ]
}

fn opencode(n: usize, happened: &Happened) -> String {
    let mut info = json!({ "id": format!("msg_{n:09}"), "role": "assistant", "time": { "created": milliseconds(n) } });
    let text = |text: &str| format!(r#"{{"type":"text","text":{}}}"#, json!(text));
    let tool = |tool: &str, input, output: &str, exit: Option<i32>| {
        let state = json!({ "status": "completed", "input": input, "output": output, "metadata": { "output": output, "exit": exit } });
        format!(r#"{{"type":"tool","tool":"{tool}","state":{state}}}"#)
    };
    let part = match happened {
        Happened::Prompt(words) | Happened::Answer(words) => text(words),
        Happened::ApiError(_) => r#"{"type":"step-start"}"#.into(),
        Happened::Run(script, exit, output) => tool("bash", json!({ "command": script }), output, Some(*exit)),
        Happened::Edit(file) => tool("edit", json!({ "filePath": file }), "Edit applied", None),
        Happened::Read(text) => tool("read", json!({ "filePath": "a" }), text, None),
        Happened::Row(_) => unreachable!(),
    };
    match happened {
        Happened::Prompt(_) => info["role"] = "user".into(),
        Happened::ApiError(text) => info["error"] = json!({ "name": "APIError", "data": { "message": text } }),
        _ => info["tokens"] = json!({ "input": 10, "cache": { "read": TOKENS - 10, "write": 0 } }),
    }
    format!(r#"{{"info":{info},"parts":[{part}]}}"#)
}

/// Adds a session of exported `messages` to a database like OpenCode's, and returns the name of its transcript.
pub fn database(file: &Path, session: &str, project: &Path, messages: &[String]) -> PathBuf {
    #[derive(serde::Deserialize)]
    struct Message {
        info: serde_json::Value,
        parts: Vec<Box<serde_json::value::RawValue>>,
    }
    std::fs::create_dir_all(file.parent().unwrap()).unwrap();
    let database = rusqlite::Connection::open(file).unwrap();
    let tables = "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; BEGIN;
        CREATE TABLE IF NOT EXISTS session (id text PRIMARY KEY, directory text, revert text, time_updated integer);
        CREATE TABLE IF NOT EXISTS message (id text PRIMARY KEY, session_id text, time_created integer, data text);
        CREATE TABLE IF NOT EXISTS part (id text PRIMARY KEY, message_id text, data text);
        CREATE INDEX IF NOT EXISTS by_session ON message (session_id, time_created, id);
        CREATE INDEX IF NOT EXISTS by_message ON part (message_id, id);";
    database.execute_batch(tables).unwrap();
    database.execute("INSERT INTO session VALUES (?, ?, NULL, 1)", (session, project.to_str())).unwrap();
    for (n, message) in messages.iter().enumerate() {
        let Message { info, parts } = serde_json::from_str(message).unwrap();
        let id = format!("{session}_{n:09}");
        database
            .execute("INSERT INTO message VALUES (?, ?, ?, ?)", (&id, session, n as i64, info.to_string()))
            .unwrap();
        for (n, part) in parts.iter().enumerate() {
            database.execute("INSERT INTO part VALUES (?, ?, ?)", (format!("{id}_{n}"), &id, part.get())).unwrap();
        }
    }
    database.execute_batch("COMMIT").unwrap();
    format!("{}#{session}", file.display()).into()
}

fn cline(n: usize, happened: &Happened, project: &Path) -> Vec<String> {
    let row = |role: &str, block: serde_json::Value, rest: &str| {
        format!(r#"{{"id":"{role}{n}","role":"{role}","content":[{block}],"ts":{}{rest}}}"#, milliseconds(n))
    };
    let (text, metrics) =
        (|text: &str| json!({ "type": "text", "text": text }), format!(r#","metrics":{{"inputTokens":{TOKENS}}}"#));
    let (tool, input, result) = match happened {
        Happened::Prompt(words) => {
            return vec![row("user", text(&format!("<user_input mode=\"act\">{words}</user_input>")), "")];
        }
        Happened::ApiError(words) => {
            return vec![row("assistant", text(words), r#","metadata":{"displayRole":"error"}"#)];
        }
        Happened::Answer(words) => return vec![row("assistant", text(words), &metrics)],
        Happened::Run(script, exit, output) => {
            let error = (*exit != 0).then(|| format!("Command exited with code {exit}"));
            let result = json!([{ "query": script, "result": output, "error": error, "success": *exit == 0 }]);
            ("run_commands", json!({ "commands": [script] }), result)
        }
        Happened::Edit(file) => ("editor", json!({ "path": project.join(file) }), json!(r#"{"success":true}"#)),
        Happened::Read(text) => ("read_files", json!({ "path": "a" }), json!(text)),
        Happened::Row(_) => unreachable!(),
    };
    let id = format!("c{n}");
    let opened = row("user", json!({ "content": result }), "");
    vec![
        row("assistant", json!({ "type": "tool_use", "id": id, "name": tool, "input": input }), &metrics),
        opened.replacen("[{", &format!(r#"[{{"type":"tool_result","tool_use_id":"{id}","name":"{tool}","#), 1),
    ]
}

fn cursor(happened: &Happened, project: &Path) -> Option<String> {
    let call = |tool: &str, input| json!({ "type": "tool_use", "name": tool, "input": input });
    let (role, block) = match happened {
        Happened::Prompt(text) => {
            ("user", json!({ "type": "text", "text": format!("<user_query>\n{text}\n</user_query>") }))
        }
        Happened::Answer(text) | Happened::Read(text) => ("assistant", json!({ "type": "text", "text": text })),
        Happened::Run(script, ..) => ("assistant", call("Shell", json!({ "command": script }))),
        Happened::Edit(file) => ("assistant", call("StrReplace", json!({ "path": project.join(file) }))),
        Happened::ApiError(_) | Happened::Row(_) => return None,
    };
    Some(format!(r#"{{"role":"{role}","message":{{"content":[{block}]}}}}"#))
}

/// `json` as `JSON.stringify` indents it.
fn indented(json: &str) -> String {
    let (mut text, mut depth, mut in_string, mut is_escaped) = (String::new(), 0, false, false);
    for c in json.chars() {
        if !in_string && matches!(c, '}' | ']') {
            depth -= 1;
            text += &format!("\n{}", "  ".repeat(depth));
        }
        text.push(c);
        depth += usize::from(!in_string && matches!(c, '{' | '['));
        match c {
            '"' if !is_escaped => in_string = !in_string,
            '{' | '[' | ',' if !in_string => text += &format!("\n{}", "  ".repeat(depth)),
            ':' if !in_string => text.push(' '),
            _ => {}
        }
        is_escaped = c == '\\' && !is_escaped;
    }
    text
}
