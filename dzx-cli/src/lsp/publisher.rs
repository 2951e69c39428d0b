//! Tells the editor of problems: those of the file being typed in at once, and the rest in a pause.

use std::{
    collections::{BTreeSet, HashMap},
    io,
    path::{Path, PathBuf},
};

use dzx_core::ide::{Problem, Workspace};
use lsp_server::Notification;
use lsp_types::{
    Diagnostic, PublishDiagnosticsParams,
    notification::{self, Notification as _},
};
use serde_json::Value;

use super::client::{Client, diagnostic, send};

#[derive(Default)]
pub struct Publisher {
    /// The open files that have been typed in since they were last looked at.
    edited: BTreeSet<PathBuf>,
    /// The open files to look at in the next pause.
    waiting: BTreeSet<PathBuf>,
    /// The projects are to be checked as a whole in the next pause.
    checks_projects: bool,
    /// What the editor shows for each open file.
    shown: HashMap<PathBuf, Vec<Problem>>,
    /// The other files for which it shows something.
    others: BTreeSet<PathBuf>,
}

impl Publisher {
    /// What one file says can make another wrong, so all are looked at again.
    pub fn edited(&mut self, workspace: &Workspace, path: &Path) {
        self.edited.insert(path.into());
        self.waiting.extend(workspace.paths().map(Path::to_owned));
    }

    /// To be called when a file has been opened, closed or saved.
    pub fn files_changed(&mut self, workspace: &Workspace) {
        self.waiting.extend(workspace.paths().map(Path::to_owned));
        self.checks_projects = true;
    }

    pub fn closed(&mut self, client: &Client, path: &Path) -> io::Result<()> {
        self.edited.remove(path);
        self.waiting.remove(path);
        self.shown.remove(path).map_or(Ok(()), |_| publish(client, path, Vec::new(), None))
    }

    pub fn problems(&self, path: &Path) -> &[Problem] {
        self.shown.get(path).map_or(&[], Vec::as_slice)
    }

    pub fn has_work_for_a_pause(&self) -> bool {
        self.checks_projects || !self.waiting.is_empty()
    }

    /// Publishes for the files that have been typed in.
    pub fn catch_up(&mut self, workspace: &mut Workspace, client: &Client) -> io::Result<()> {
        for path in std::mem::take(&mut self.edited) {
            let (problems, version) = (workspace.diagnostics(&path), client.versions.get(&path));
            self.show(workspace, client, path, problems, version.copied())?;
        }
        Ok(())
    }

    /// Does one piece of the slower work, so that a keystroke waits for no more than that.
    pub fn use_pause(&mut self, workspace: &mut Workspace, client: &mut Client) -> io::Result<()> {
        let Some(path) = self.waiting.pop_first() else {
            self.checks_projects = false;
            return self.check_projects(workspace, client);
        };
        let problems = workspace.all_diagnostics(&path);
        if problems != self.problems(&path) {
            self.show(workspace, client, path, problems, None)?;
        }
        if self.waiting.is_empty()
            && client.open.len() > 1
            && client.can("/workspace/inlayHint/refreshSupport")
        {
            client.ask("workspace/inlayHint/refresh", Value::Null)?;
        }
        Ok(())
    }

    fn show(
        &mut self,
        workspace: &Workspace,
        client: &Client,
        path: PathBuf,
        problems: Vec<Problem>,
        version: Option<i32>,
    ) -> io::Result<()> {
        let lines =
            workspace.text(&path).filter(|_| !problems.is_empty()).map(|text| client.lines(text));
        let diagnostics =
            lines.iter().flat_map(|lines| problems.iter().map(|it| diagnostic(lines, it)));
        // A read-only copy has only what the check of its project finds.
        if workspace.is_checked(&path) {
            self.others.remove(&path);
            publish(client, &path, diagnostics.collect(), version)?;
            self.shown.insert(path, problems);
        }
        Ok(())
    }

    fn check_projects(&mut self, workspace: &mut Workspace, client: &Client) -> io::Result<()> {
        let (found, mut mended) =
            (workspace.project_diagnostics(), std::mem::take(&mut self.others));
        for in_file in found.chunk_by(|a, b| a.0.path == b.0.path) {
            let (path, lines) = (&in_file[0].0.path, client.lines(&in_file[0].0.text));
            publish(
                client,
                path,
                in_file.iter().map(|it| diagnostic(&lines, &it.1)).collect(),
                None,
            )?;
            mended.remove(path);
            self.others.insert(path.clone());
        }
        mended.iter().try_for_each(|path| publish(client, path, Vec::new(), None))
    }
}

fn publish(
    client: &Client,
    path: &Path,
    diagnostics: Vec<Diagnostic>,
    version: Option<i32>,
) -> io::Result<()> {
    let Some(uri) = client.uri(path) else { return Ok(()) };
    let params = PublishDiagnosticsParams { uri, diagnostics, version };
    send(Notification::new(notification::PublishDiagnostics::METHOD.into(), params))
}
