//! The page's files, which are part of the program.

use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};

/// Looks a name up among files that are served as `FILE` and kept at `FOLDER` + `FILE`.
macro_rules! embedded {
    ($name:expr; $($folder:literal: [$($file:literal),* $(,)?]),* $(,)?) => {
        match $name {
            $($($file => Some(include_str!(concat!($folder, $file))),)*)*
            _ => None,
        }
    };
}

fn content(name: &str) -> Option<&'static str> {
    embedded! { name;
        "assets/": [
            "api.js", "base.css", "board.css", "changes.js", "compose.js", "deeds.js", "draft.js", "editor.js",
            "formats.js", "icon.svg", "item.js", "items.js", "main.js", "map.js", "merge.js", "needs.js",
            "pad-history.js", "pad-text.js", "pad.js", "pads.css", "pads.js", "parts.js", "rich.js", "sessions.js",
            "shared.js", "shelf.js", "spelling.js", "timeline.js", "treemap.js", "words.js", "work.css",
        ],
        "": ["vendor/codemirror.js", "vendor/ui.js", "vendor/LICENSES.txt"],
    }
}

pub(crate) async fn page() -> Html<&'static str> {
    Html(include_str!("assets/index.html"))
}

pub(crate) fn named(name: &str) -> Response {
    let kind = match name.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/plain; charset=utf-8",
    };
    content(name).map(|text| ([(header::CONTENT_TYPE, kind)], text)).ok_or(StatusCode::NOT_FOUND).into_response()
}
