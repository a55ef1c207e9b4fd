//! A scratch store, for what is imported.

use std::sync::Arc;

use elbowroom_engine::export::{Export, Import};
use elbowroom_engine::fact::{FactStep, UpdateFact};
use elbowroom_engine::item::{ShowItem, Step, UpdateItem};
use elbowroom_engine::pad::{Edit, Guard, WritePad};
use elbowroom_engine::status::GetStatus;
use elbowroom_engine::{Caller, Engine, Request, Result, Workspace};
use tempfile::TempDir;

use crate::assert_clear;

/// It starts empty, and its clock stands still.
pub struct Store {
    engine: Engine,
    _folder: TempDir,
}

impl Default for Store {
    fn default() -> Self {
        let folder = TempDir::new().unwrap();
        let workspace = Workspace::create_plain(folder.path(), None).unwrap();
        let now = "2027-01-02T12:00:00Z".parse().unwrap();
        Self { engine: Engine::new(workspace, Arc::new(move || now)), _folder: folder }
    }
}

impl Store {
    pub fn run<R: Request>(&self, request: R) -> Result<R::Reply> {
        self.engine.run(&Caller::named("fuzz"), request)
    }

    pub fn is_unwritten(&self) -> bool {
        !self.engine.workspace.store_dir.join("elbow.db").exists()
    }

    pub fn export(&self) -> String {
        serde_json::to_string(&self.run(Export).unwrap()).unwrap()
    }

    /// What it holds can be read and worked on, and its export then enters another store whole.
    pub fn assert_sound(&self) {
        self.run(GetStatus { limit: None }).unwrap();
        let export: serde_json::Value = serde_json::from_str(&self.export()).unwrap();
        for record in export["records"].as_array().unwrap().iter().take(6) {
            let id = record["key"].as_str().or(record["id"].as_str()).unwrap_or_default().to_owned();
            match record["type"].as_str().unwrap() {
                "item" => {
                    self.run(ShowItem { key: id.clone() }).unwrap();
                    for step in [Step::Fail, Step::PutOff, Step::Tick] {
                        let (key, note) = (id.clone(), Some("note".to_owned()));
                        self.attempt(UpdateItem { key, step, note, revision: None, if_held: false });
                    }
                }
                "fact" => self.attempt(UpdateFact { id, step: FactStep::Undo }),
                "pad" => {
                    let edit = Edit::Append { text: "more".to_owned(), section: None };
                    self.attempt(WritePad { pad: id, edit, guard: Guard::Missing });
                }
                _ => {}
            }
        }
        let (text, other) = (self.export(), Self::default());
        other.run(Import { text: text.clone() }).unwrap();
        assert_eq!(other.export(), text);
    }

    fn attempt(&self, request: impl Request) {
        self.run(request).err().iter().for_each(assert_clear);
    }
}
