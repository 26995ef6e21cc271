use crate::editor::{Editor, MODULE, URI};
use ptx_tree_ide::server::{Action, Event};
use serde_json::{Value, json};

fn code(reply: Result<Value, Value>) -> Value {
    reply.unwrap_err()["code"].clone()
}

#[test]
fn nothing_counts_before_initialize() {
    let mut editor = Editor::start();
    editor.show(URI, "rett;");
    assert_eq!(editor.inbox, [] as [Value; 0]);
    assert_eq!(code(editor.ask("hover", "|", Value::Null)), -32002);
    assert_eq!(code(editor.request("shutdown", Value::Null)), -32002);
    assert_eq!(code(editor.request("initialize", json!(7))), -32602);
    editor
        .request("initialize", json!({"capabilities": {}}))
        .unwrap();
    assert_eq!(code(editor.ask("hover", "|", Value::Null)), -32602);
    assert_eq!(code(editor.request("initialize", json!({}))), -32600);
}

#[test]
fn only_exit_counts_after_shutdown() {
    let mut editor = Editor::open(MODULE);
    editor.insert("|again:", "x");
    assert_eq!(editor.request("shutdown", Value::Null), Ok(Value::Null));
    editor.inbox.clear();
    editor.handle(Event::Timer);
    editor.show("file:///late.ptx", "rett;");
    assert_eq!(code(editor.ask("hover", "|", Value::Null)), -32600);
    assert!(editor.inbox.is_empty() && !editor.has_exited);
    editor.notify("exit", Value::Null);
    assert!(editor.has_exited && editor.server.is_shut_down());
}

#[test]
fn exit_without_shutdown_is_a_failure() {
    for mut editor in [Editor::start(), Editor::new()] {
        editor.notify("exit", Value::Null);
        assert!(editor.has_exited && !editor.server.is_shut_down());
    }
}

#[test]
fn the_process_that_initialize_names_is_watched() {
    let message = json!({"id": 1, "method": "initialize", "params": {"processId": 42}});
    let actions = Editor::start()
        .server
        .handle(Event::Message(message.to_string().into()));
    assert!(matches!(actions[..], [Action::Watch(42), Action::Send(_)]));
}

#[test]
fn each_bad_message_gets_its_error_and_the_server_lives_on() {
    let mut editor = Editor::open(MODULE);
    for (message, id, wanted) in [
        ("{no}", Value::Null, -32700),
        ("[]", Value::Null, -32600),
        (r#"{"id": 5}"#, json!(5), -32600),
        (r#"{"id": {}, "method": "shutdown"}"#, Value::Null, -32600),
        (
            r#"{"id": "a\"", "method": "$/unknown"}"#,
            json!("a\""),
            -32601,
        ),
        (
            r#"{"id": 9007199254740991, "method": "textDocument/hover"}"#,
            json!(9007199254740991u64),
            -32602,
        ),
    ] {
        editor.send(message);
        let reply = editor.inbox.pop().unwrap();
        assert_eq!(
            (&reply["id"], &reply["error"]["code"]),
            (&id, &json!(wanted)),
            "{message}"
        );
    }
    editor.inbox.clear();
    editor.send(r#"{"id": 3, "result": null}"#);
    editor.notify("$/unknown", json!({}));
    assert!(editor.inbox.is_empty());
    editor.notify("textDocument/didChange", json!(7));
    assert_eq!(editor.inbox[0]["method"], "window/logMessage");
    let far = json!({"position": {"line": 9999, "character": 9999}});
    assert_eq!(editor.ask("definition", "|", far), Ok(Value::Null));
    assert!(editor.hover("a|dd.u32").contains("Needs "));
}

#[test]
fn a_request_that_waits_for_files_always_ends() {
    let parameters =
        json!({"textDocument": {"uri": URI}, "position": {"line": 0, "character": 15}});
    type Ending = fn(&mut Editor);
    let endings: [(Ending, i32); 3] = [
        (
            |editor| editor.notify("$/cancelRequest", json!({"id": 8})),
            -32800,
        ),
        (|editor| editor.insert("|.extern", "\n"), -32801),
        (
            |editor| drop(editor.request("shutdown", Value::Null)),
            -32800,
        ),
    ];
    for (end, wanted) in endings {
        let mut editor = Editor::open(".extern .func far();");
        editor.disk.0.borrow_mut().is_slow = true;
        editor.send(json!({"id": 8, "method": "textDocument/definition", "params": parameters}));
        assert_eq!(editor.take(|it| it["id"] == 8), None);
        end(&mut editor);
        editor.deliver_files();
        assert_eq!(
            editor.take(|it| it["id"] == 8).unwrap()["error"]["code"],
            wanted
        );
        assert_eq!(editor.take(|it| it["id"] == 8), None);
    }
}
