//! OpenAI's two APIs: Responses, as Codex calls it, and Chat Completions, as Cline, Copilot CLI and OpenCode do.

use serde_json::{Value, json};

use super::{Block, Decoded, HttpAnswer, HttpCall, Reply, Request, Wire, items};

pub struct Responses;
pub struct ChatCompletions;

/// Codex's own models have one tool, `exec`, and call the others from JavaScript.
impl Wire for Responses {
    fn decode(&self, call: &HttpCall) -> Option<Decoded> {
        let is_reply = |item: &Value| item["role"] == "assistant" || item["type"] == "custom_tool_call";
        let groups = items(&call.body["input"]).iter().flat_map(|item| items(&item["tools"]));
        let tools = groups.flat_map(|group| items(&group["tools"])).map(name).collect();
        (call.path == "/v1/responses").then(|| Decoded::turn(call, "input", is_reply, tools))
    }

    fn encode(&self, _: &Request, reply: &Reply, serial: usize) -> HttpAnswer {
        let done = reply.blocks.iter().enumerate().map(|(index, block)| {
            let item = match block {
                Block::Text(text) => {
                    json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]})
                }
                Block::Call { tool, input } => json!({"type": "custom_tool_call", "name": "exec",
                    "call_id": format!("call_{serial}_{index}"), "input": format!("text(await tools.{tool}({input}))")}),
            };
            json!({"type": "response.output_item.done", "item": item})
        });
        let (read, written) = (reply.context_tokens, reply.output_tokens);
        let usage = json!({"input_tokens": read, "output_tokens": written, "total_tokens": read + written});
        let response = json!({"id": format!("resp_{serial}"), "usage": usage});
        let [created, completed] =
            ["response.created", "response.completed"].map(|kind| json!({"type": kind, "response": response}));
        HttpAnswer::events([created].into_iter().chain(done).chain([completed]))
    }
}

impl Wire for ChatCompletions {
    fn decode(&self, call: &HttpCall) -> Option<Decoded> {
        // Copilot CLI lists its tools, and forbids them, when it asks for a summary.
        let offered = items(&call.body["tools"]).iter().filter(|_| call.body["tool_choice"] != "none");
        let tools = offered.map(|tool| name(&tool["function"])).collect();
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
        let mut last = chunk(json!({}), Some(if calls { "tool_calls" } else { "stop" }));
        let (read, written) = (reply.context_tokens, reply.output_tokens);
        last["usage"] = json!({"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written});
        HttpAnswer::events(deltas.map(|delta| chunk(delta, None)).chain([last]))
    }
}

fn name(tool: &Value) -> String {
    tool["name"].as_str().unwrap_or_default().to_owned()
}
