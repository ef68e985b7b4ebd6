//! OpenAI's two APIs: Responses, as Codex calls it, and Chat Completions, as Cline does.

use serde_json::{Value, json};

use super::{Block, Decoded, HttpAnswer, HttpCall, Reply, Request, Wire, items};

pub struct Responses;
pub struct ChatCompletions;

impl Wire for Responses {
    fn decode(&self, call: &HttpCall) -> Option<Decoded> {
        let is_reply = |item: &Value| item["role"] == "assistant" || item["type"] == "function_call";
        let tools = items(&call.body["tools"]).iter().flat_map(|tool| match items(&tool["tools"]) {
            [] => vec![name(tool)],
            grouped => grouped.iter().map(|inner| format!("{}.{}", name(tool), name(inner))).collect(),
        });
        (call.path == "/v1/responses").then(|| Decoded::turn(call, "input", is_reply, tools.collect()))
    }

    /// A tool in a namespace is scripted as `namespace.tool`.
    fn encode(&self, _: &Request, reply: &Reply, serial: usize) -> HttpAnswer {
        let id = format!("resp_{serial}");
        let done = reply.blocks.iter().enumerate().map(|(index, block)| {
            let item = match block {
                Block::Text(text) => {
                    json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]})
                }
                Block::Call { tool, input } => {
                    let (namespace, name) = tool.split_once('.').map_or((None, &**tool), |(n, tool)| (Some(n), tool));
                    json!({"type": "function_call", "call_id": format!("call_{serial}_{index}"),
                        "namespace": namespace, "name": name, "arguments": input.to_string()})
                }
            };
            json!({"type": "response.output_item.done", "item": item})
        });
        let [created, completed] =
            ["response.created", "response.completed"].map(|kind| json!({"type": kind, "response": {"id": id}}));
        HttpAnswer::events([created].into_iter().chain(done).chain([completed]))
    }
}

impl Wire for ChatCompletions {
    fn decode(&self, call: &HttpCall) -> Option<Decoded> {
        let tools = items(&call.body["tools"]).iter().map(|tool| name(&tool["function"])).collect();
        let is_reply = |message: &Value| message["role"] == "assistant";
        (call.path == "/v1/chat/completions").then(|| Decoded::turn(call, "messages", is_reply, tools))
    }

    fn encode(&self, _: &Request, reply: &Reply, serial: usize) -> HttpAnswer {
        let chunk = |delta: Value, finish: Option<&str>| json!({"id": format!("chat_{serial}"), "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]});
        let deltas = reply.blocks.iter().enumerate().map(|(index, block)| match block {
            Block::Text(text) => json!({"role": "assistant", "content": text}),
            Block::Call { tool, input } => json!({"role": "assistant", "tool_calls": [{
                "index": index, "id": format!("call_{serial}_{index}"), "type": "function",
                "function": {"name": tool, "arguments": input.to_string()},
            }]}),
        });
        let calls = reply.blocks.iter().any(|block| matches!(block, Block::Call { .. }));
        let last = chunk(json!({}), Some(if calls { "tool_calls" } else { "stop" }));
        HttpAnswer::events(deltas.map(|delta| chunk(delta, None)).chain([last]))
    }
}

fn name(tool: &Value) -> String {
    tool["name"].as_str().unwrap_or_default().to_owned()
}
