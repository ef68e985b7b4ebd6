//! A scripted model on loopback. Scripts and recorded requests know no wire format; each [`Wire`] translates one.

mod anthropic;
mod gemini;
mod openai;

use std::collections::{HashMap, VecDeque};
use std::net::{TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::Value;

use super::wait_for;

/// Every format that the server speaks. The first to recognise a request answers it.
const WIRES: &[&dyn Wire] =
    &[&anthropic::Messages, &gemini::GenerateContent, &openai::Responses, &openai::ChatCompletions];

/// One provider's HTTP API.
trait Wire: Sync {
    /// `None` if the call belongs to another format.
    fn decode(&self, call: &HttpCall) -> Option<Decoded>;
    /// `serial` is unique to the request, for making ids.
    fn encode(&self, request: &Request, reply: &Reply, serial: usize) -> HttpAnswer;
}

enum Decoded {
    /// A turn of a conversation, for the script to answer.
    Turn(Request),
    /// Housekeeping that the format answers by itself, such as counting tokens.
    Answered(HttpAnswer),
}

impl Decoded {
    /// A turn whose messages are the array under `key`, for a format with no subagents or compaction to tell apart.
    fn turn(call: &HttpCall, key: &str, is_reply: impl Fn(&Value) -> bool, tools: Vec<String>) -> Self {
        let messages = items(&call.body[key]);
        let answered = messages.iter().rposition(is_reply).map_or(0, |last| last + 1);
        let [text, new_text] = [messages, &messages[answered..]].map(|part| part.iter().map(strings).collect());
        let lane = if tools.is_empty() { Lane::Side } else { Lane::Main };
        Decoded::Turn(Request { lane, text, new_text, tools, body: call.body.clone() })
    }
}

fn items(array: &Value) -> &[Value] {
    array.as_array().map_or(&[], Vec::as_slice)
}

/// Every string in `value`, each on its own line.
fn strings(value: &Value) -> String {
    match value {
        Value::String(text) => format!("{text}\n"),
        Value::Object(fields) => fields.values().map(strings).collect(),
        other => items(other).iter().map(strings).collect(),
    }
}

struct HttpCall {
    /// Without the query.
    path: String,
    /// By lower-case name.
    headers: HashMap<String, String>,
    body: Value,
}

struct HttpAnswer {
    status: u16,
    content_type: &'static str,
    body: String,
}

impl HttpAnswer {
    fn json(status: u16, body: &Value) -> Self {
        HttpAnswer { status, content_type: "application/json", body: body.to_string() }
    }

    /// Server-sent events, each named after its `type` if it has one.
    fn events(events: impl IntoIterator<Item = Value>) -> Self {
        let frame = |event: Value| match event["type"].as_str() {
            Some(name) => format!("event: {name}\ndata: {event}\n\n"),
            None => format!("data: {event}\n\n"),
        };
        HttpAnswer { status: 200, content_type: "text/event-stream", body: events.into_iter().map(frame).collect() }
    }
}

/// Which conversation a request belongs to. Each has its own script.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lane {
    Main,
    Subagent,
    Compaction,
    /// Helper calls without tools, such as naming the session.
    Side,
}

/// What the model received.
#[derive(Clone, Debug)]
pub struct Request {
    pub lane: Lane,
    /// The text of every message, tool results included.
    pub text: String,
    /// The part of `text` that follows the model's last reply.
    pub new_text: String,
    pub tools: Vec<String>,
    pub body: Value,
}

#[derive(Clone, Debug)]
pub enum Block {
    Text(String),
    Call { tool: String, input: Value },
}

/// What the model answers.
#[derive(Clone, Debug)]
pub struct Reply {
    pub blocks: Vec<Block>,
    /// An HTTP error status, sent in place of the blocks.
    pub error: Option<u16>,
    pub context_tokens: u64,
    pub output_tokens: u64,
}

pub fn say(text: &str) -> Reply {
    Reply { blocks: vec![Block::Text(text.into())], error: None, context_tokens: 1000, output_tokens: 20 }
}

pub fn call(tool: &str, input: Value) -> Reply {
    Reply { blocks: vec![Block::Call { tool: tool.into(), input }], ..say("") }
}

pub fn fail(status: u16) -> Reply {
    Reply { error: Some(status), ..say("") }
}

/// Never answers. For use inside [`Model::script_with`].
pub fn hang() -> Reply {
    loop {
        thread::park();
    }
}

impl Reply {
    /// Reports this context size in the reply's usage.
    pub fn context(self, context_tokens: u64) -> Self {
        Reply { context_tokens, ..self }
    }

    /// Reports this many tokens written, which is the way to set a reply's cost.
    pub fn output(self, output_tokens: u64) -> Self {
        Reply { output_tokens, ..self }
    }
}

type Step = Arc<dyn Fn(&Request) -> Reply + Send + Sync>;

#[derive(Default)]
struct State {
    scripts: HashMap<Lane, VecDeque<Step>>,
    fallbacks: HashMap<Lane, Step>,
    requests: Vec<Request>,
}

pub struct Model {
    /// Such as `http://127.0.0.1:4000`.
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl Model {
    pub(super) fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        // Connections inherit this. Without it, each reply waits 40 ms for an acknowledgement.
        TcpStream::from(OwnedFd::from(listener.try_clone().unwrap())).set_nodelay(true).unwrap();
        let server = tiny_http::Server::from_listener(listener, None).unwrap();
        let model = Model { url: format!("http://{}", server.server_addr()), state: Arc::default() };
        let state = model.state.clone();
        thread::spawn(move || {
            for http in server.incoming_requests() {
                let state = state.clone();
                thread::spawn(move || serve(http, &state));
            }
        });
        model
    }

    /// Queues replies for the main conversation.
    pub fn script(&self, replies: impl IntoIterator<Item = Reply>) {
        self.script_lane(Lane::Main, replies);
    }

    pub fn script_lane(&self, lane: Lane, replies: impl IntoIterator<Item = Reply>) {
        for reply in replies {
            self.script_with(lane, move |_| reply.clone());
        }
    }

    /// Queues one reply that depends on its request. `step` may block.
    pub fn script_with(&self, lane: Lane, step: impl Fn(&Request) -> Reply + Send + Sync + 'static) {
        self.state.lock().unwrap().scripts.entry(lane).or_default().push_back(Arc::new(step));
    }

    /// Answers whenever the lane's queue is empty, in place of "ok".
    pub fn otherwise(&self, lane: Lane, step: impl Fn(&Request) -> Reply + Send + Sync + 'static) {
        self.state.lock().unwrap().fallbacks.insert(lane, Arc::new(step));
    }

    pub fn requests(&self, lane: Lane) -> Vec<Request> {
        self.state.lock().unwrap().requests.iter().filter(|request| request.lane == lane).cloned().collect()
    }

    /// The latest request of the main conversation.
    #[track_caller]
    pub fn last(&self) -> Request {
        self.requests(Lane::Main).pop().expect("the model was never called")
    }

    /// Waits for the first request of the main conversation whose new text holds `text`.
    #[track_caller]
    pub fn wait_for(&self, text: &str) -> Request {
        wait_for(
            || self.requests(Lane::Main).into_iter().find(|request| request.new_text.contains(text)),
            || format!("a request with {text:?}; the last was {:?}", self.requests(Lane::Main).pop().map(|r| r.text)),
        )
    }
}

fn serve(mut http: tiny_http::Request, state: &Mutex<State>) {
    let call = HttpCall {
        path: http.url().split('?').next().unwrap_or_default().to_owned(),
        headers: http.headers().iter().map(|h| (h.field.to_string().to_lowercase(), h.value.to_string())).collect(),
        body: serde_json::from_reader(std::io::BufReader::new(http.as_reader())).unwrap_or_default(),
    };
    let answer = match WIRES.iter().find_map(|wire| Some((wire, wire.decode(&call)?))) {
        Some((wire, Decoded::Turn(request))) => {
            let (step, serial) = record(&request, &mut state.lock().unwrap());
            wire.encode(&request, &step.map_or_else(|| unscripted(request.lane), |step| step(&request)), serial)
        }
        Some((_, Decoded::Answered(answer))) => answer,
        None => HttpAnswer::json(404, &Value::Null),
    };
    let header = |name, value| tiny_http::Header::from_bytes(name, value).unwrap();
    let response = tiny_http::Response::from_string(answer.body)
        .with_status_code(answer.status)
        .with_header(header("content-type", answer.content_type))
        .with_header(header("x-should-retry", "false"));
    let _ = http.respond(response); // The client may have been interrupted.
}

fn record(request: &Request, state: &mut State) -> (Option<Step>, usize) {
    state.requests.push(request.clone());
    let queued = state.scripts.get_mut(&request.lane).and_then(VecDeque::pop_front);
    (queued.or_else(|| state.fallbacks.get(&request.lane).cloned()), state.requests.len())
}

fn unscripted(lane: Lane) -> Reply {
    say(if lane == Lane::Compaction { "<summary>A scripted summary.</summary>" } else { "ok" })
}
