//! `dzx edit`, by the requests that its page sends. The page itself is tested in `tests/browser`.

mod edits;
mod keeping;
mod server;
mod surfaces;

use dzx_core::{Project, map::Editor, project::Selection};
use serde_json::{Value, json};

use crate::support::Scratch;

const ISLAND: &str = "Cove/Room0.arc/dzr/room.dzr";
const ISLAND_TEXT: &str = "text/Cove/Room0.arc/dzr/room.dzr.ron";

/// An editor, and what its page would remember.
struct Page {
    editor: Editor,
    stage: &'static str,
    status: Value,
}

impl Page {
    fn open(scratch: &Scratch, source: &str, stage: &'static str) -> Self {
        let project = Project::open(scratch.path(source)).unwrap();
        let editor = Editor::open(&project, &Selection::default(), &scratch.path("home")).unwrap();
        let mut page = Self { editor, stage, status: Value::Null };
        page.poll();
        page
    }

    fn try_ask(&mut self, request: Value) -> Result<Value, String> {
        let read = |bytes: Vec<u8>| serde_json::from_slice::<Value>(&bytes).unwrap();
        let answer = self.editor.answer(request.to_string().as_bytes());
        answer.map(read).map_err(|refusal| read(refusal)["error"].as_str().unwrap().to_owned())
    }

    #[track_caller]
    fn ask(&mut self, request: Value) -> Value {
        self.try_ask(request).unwrap()
    }

    fn poll(&mut self) {
        self.status = self.ask(json!({"ask": "status"}));
    }

    fn try_act(&mut self, action: Value) -> Result<Value, String> {
        let (revision, stage) = (&self.status["revision"], self.stage);
        let answer = self.try_ask(json!({"ask": "do", "revision": revision, "stage": stage, "selected": [], "action": action}))?;
        self.status = answer["status"].clone();
        Ok(answer)
    }

    #[track_caller]
    fn act(&mut self, action: &str) -> Value {
        self.try_act(json!({"type": action})).unwrap()
    }

    fn try_edit(&mut self, edit: Value) -> Result<Value, String> {
        self.try_act(json!({"type": "edit", "edit": edit, "label": "edit", "anyway": false}))
    }

    #[track_caller]
    fn edit(&mut self, edit: Value) -> Value {
        self.try_edit(edit).unwrap()
    }

    /// The one entry that a query finds.
    #[track_caller]
    fn only(&mut self, query: &str) -> Value {
        let found = self.ask(json!({"ask": "find", "query": query}));
        assert_eq!(found.as_array().unwrap().len(), 1, "{query}: {found}");
        found[0].clone()
    }

    #[track_caller]
    fn set(&mut self, query: &str, field: &str, text: &str) -> Value {
        let entry = self.only(query);
        self.edit(
            json!({"type": "set", "entries": [entry], "items": [], "field": field, "text": text}),
        )
    }
}

/// The codes of the findings that came with an edit.
fn codes(answer: &Value) -> Vec<&str> {
    let findings = answer["update"]["stage"]["about"]["findings"].as_array().unwrap();
    findings.iter().map(|it| it["code"].as_str().unwrap()).collect()
}
