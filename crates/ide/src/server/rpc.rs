//! JSON-RPC: what a message is, and how a request ends.

use super::Pending;
use gen_lsp_types::{ErrorCodes, LspErrorCodes};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use std::borrow::Cow;

pub(super) enum Incoming {
    Request(Request),
    Notification(String, Parameters),
    Response,
    /// With the id to answer to.
    Invalid(Value, Failure),
}

pub(super) struct Request {
    pub id: Value,
    pub method: String,
    pub parameters: Parameters,
}

/// Only the members that are asked for are judged, so a client's extensions do no harm.
pub(super) struct Parameters(pub Value);

impl Parameters {
    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<T, Failure> {
        T::deserialize(&self.0[name]).map_err(|error| Failure::invalid(format!("{name}: {error}")))
    }

    pub fn text(&self, name: &str) -> Result<&str, Failure> {
        let text = self.0[name].as_str();
        text.ok_or_else(|| Failure::invalid(format!("{name} must be a string")))
    }

    /// The URI of the document that the message is about.
    pub fn uri(&self) -> Result<&str, Failure> {
        let uri = self.0["textDocument"]["uri"].as_str();
        uri.ok_or_else(|| Failure::invalid("textDocument.uri must be a string"))
    }
}

/// A result, as JSON.
pub(super) type Answer = Result<String, Failure>;

/// Why a request has no result.
pub(super) enum Failure {
    Error(i32, String),
    /// There is nothing to say: the result is null.
    Silent,
    /// It needs files that have not arrived.
    Pending,
}

impl Failure {
    pub fn new(code: impl Into<i32>, message: impl Into<String>) -> Self {
        Self::Error(code.into(), message.into())
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorCodes::InvalidParams, message)
    }

    pub fn not_open(uri: &str) -> Self {
        Self::invalid(format!("{uri} is not open"))
    }

    /// A sound request that cannot be met.
    pub fn refused(reason: impl ToString) -> Self {
        Self::new(LspErrorCodes::RequestFailed, reason.to_string())
    }
}

impl From<Pending> for Failure {
    fn from(Pending: Pending) -> Self {
        Self::Pending
    }
}

pub(super) fn answer(result: impl Serialize) -> Answer {
    serde_json::to_string(&result)
        .map_err(|error| Failure::new(ErrorCodes::InternalError, error.to_string()))
}

pub(super) fn response(id: &Value, answer: Answer) -> String {
    match answer {
        Ok(result) => format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{result}}}"#),
        Err(Failure::Silent | Failure::Pending) => response(id, Ok("null".into())),
        Err(Failure::Error(code, message)) => {
            json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
                .to_string()
        }
    }
}

pub(super) fn parse(bytes: &[u8]) -> Incoming {
    let parsed = serde_json::from_slice::<Value>(bytes).or_else(|_| {
        serde_json::from_str(&without_lone_surrogates(String::from_utf8_lossy(bytes)))
    });
    let mut message = match parsed {
        Ok(Value::Object(message)) => message,
        Ok(_) => return invalid(None, "a message must be an object"),
        Err(error) => {
            let failure = Failure::new(ErrorCodes::ParseError, error.to_string());
            return Incoming::Invalid(Value::Null, failure);
        }
    };
    let parameters = Parameters(message.remove("params").unwrap_or_default());
    match (message.remove("method"), message.remove("id")) {
        (Some(Value::String(method)), None) => Incoming::Notification(method, parameters),
        (Some(Value::String(method)), Some(id)) if is_id(&id) => Incoming::Request(Request {
            id,
            method,
            parameters,
        }),
        (None, _) if message.contains_key("result") || message.contains_key("error") => {
            Incoming::Response
        }
        (_, id) => invalid(
            id,
            "a request needs a method, and a number or string as its id",
        ),
    }
}

fn is_id(id: &Value) -> bool {
    id.is_number() || id.is_string()
}

fn invalid(id: Option<Value>, reason: &str) -> Incoming {
    let failure = Failure::new(ErrorCodes::InvalidRequest, reason);
    Incoming::Invalid(id.filter(is_id).unwrap_or_default(), failure)
}

/// An editor's text may hold half a character, which a Rust string cannot. U+FFFD is as wide, so
/// with it in that place every later position still agrees.
fn without_lone_surrogates(json: Cow<'_, str>) -> String {
    const ESCAPE: usize = r"\uD800".len();
    let mut json = json.into_owned();
    let unit = |json: &str, at: usize| {
        u16::from_str_radix(json.get(at..at + ESCAPE)?.strip_prefix(r"\u")?, 16).ok()
    };
    let mut next = 0;
    while let Some(at) = (json.bytes().skip(next).position(|byte| byte == b'\\')).map(|n| next + n)
    {
        next = match (unit(&json, at), unit(&json, at + ESCAPE)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => at + 2 * ESCAPE,
            (Some(0xD800..=0xDFFF), _) => {
                json.replace_range(at..at + ESCAPE, r"\uFFFD");
                at + ESCAPE
            }
            _ => at + r"\\".len(),
        };
    }
    json
}
