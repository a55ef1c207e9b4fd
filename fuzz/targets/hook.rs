//! A hook's payload, read by every client's adapter.
#![no_main]

use elbowroom_fuzz::json::mutate;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| elbowroom_fuzz::check(bytes, 1 << 10, hook::properties));
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max: usize, seed: u32| { mutate(data, size, max, seed) });

/// The adapters are private to the binary, so they are compiled in here.
#[path = "../../crates/elbowroom/src/hook"]
#[allow(dead_code, reason = "the binary uses the rest")]
mod hook {
    mod claude;
    mod client;
    mod codex;
    mod copilot;
    mod cursor;
    mod gemini;
    mod input;
    mod opencode;
    mod payload;

    use client::{Reply, Route};
    use elbowroom_engine::Result;
    use elbowroom_engine::verdict::{Event, Tool};
    use elbowroom_fuzz::assert_clear;
    use payload::Payload;
    use serde_json::{Value, json};

    pub fn properties(text: &str) {
        let respellings = respellings(text);
        for client in ["claude", "codex", "copilot", "cursor", "gemini", "opencode"] {
            let Ok(hook) = read(client, text).inspect_err(assert_clear) else { continue };
            for other in &respellings {
                assert_eq!(read(client, other).as_ref(), Ok(&hook), "{client}: {other}");
            }
        }
    }

    /// The same payload in another layout, and with fields that nobody asked for.
    fn respellings(text: &str) -> Vec<String> {
        let Ok(mut payload @ Value::Object(_)) = serde_json::from_str(text) else { return Vec::new() };
        let laid_out = format!("\u{feff}{payload:#}\nmore").replace('\n', "\r\n");
        let unknown = json!({ "cwd": "/elsewhere", "command": "HALF_A_PAIR" });
        if let Some(Value::Object(input)) = payload.get_mut("tool_input") {
            input.insert("HALF_A_PAIR".to_owned(), unknown.clone());
        }
        payload["unknown"] = unknown;
        vec![laid_out, payload.to_string().replace("HALF_A_PAIR", r"\ud83d")]
    }

    fn read(client: &str, text: &str) -> Result<Value> {
        let json = payload::receive(text.as_bytes())?;
        let payload = Payload::parse(&json)?;
        let client = Route::parse(&[client.into()])?.sender(&payload);
        let Some(hook) = client.read(&payload)? else { return Ok(Value::Null) };
        if let Event::BeforeTool(tool) = &hook.event {
            match tool {
                Tool::Files(impacts) => assert!(impacts.iter().all(|impact| impact.path.is_absolute())),
                Tool::Shell { cwd, .. } => assert!(cwd.is_absolute()),
                _ => {}
            }
            let Reply::Says(denial) = client.reply(&payload, "why", true) else { panic!("a denial cannot wait") };
            assert!(denial.to_string().contains(r#""deny""#) && denial.to_string().contains(r#""why""#), "{denial}");
        }
        if let Reply::Says(news) = client.reply(&payload, "news", false) {
            let is_verdict = news.to_string().contains(r#""allow""#) || news.to_string().contains(r#""deny""#);
            assert!(news.to_string().contains(r#""news""#) && (!is_verdict || hook.event == Event::TurnStop), "{news}");
        }
        Ok(json!(hook))
    }
}

/// What the adapters ask of the rest of the binary, with answers that are the same on every machine.
mod environment {
    pub fn variable(_: &str) -> Option<String> {
        None
    }

    pub fn current_dir() -> elbowroom_engine::Result<std::path::PathBuf> {
        Ok("/repo".into())
    }
}

mod mcp {
    pub fn is_own_tool(name: &str) -> bool {
        name.starts_with("mcp__elbow")
    }

    pub fn request(tool: &str, _: &serde_json::Map<String, serde_json::Value>) -> Option<String> {
        (tool == "claim").then(|| tool.to_owned())
    }
}
