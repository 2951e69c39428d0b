//! `dzx map`. What the page does in a browser is tested in `tests/browser`.

mod command;
mod floors;
mod marks;
mod page;

use crate::support::{Scratch, example};

const ISLAND: &str = "text/Cove/Room0.arc/dzr/room.dzr.ron";

/// A picture that is well-formed XML.
struct Picture(String);

impl Picture {
    #[track_caller]
    fn of(scratch: &Scratch, arguments: &str) -> Self {
        let text = scratch.dzx(&format!("map {arguments} -o - --format svg")).ok().stdout;
        roxmltree::Document::parse(&text).unwrap();
        Self(text)
    }

    /// What `pick` finds in each element of the group with this id.
    fn within<T>(&self, id: &str, pick: impl FnMut(roxmltree::Node) -> Option<T>) -> Vec<T> {
        let document = roxmltree::Document::parse(&self.0).unwrap();
        let group = document.descendants().find(|node| node.attribute("id") == Some(id)).unwrap();
        group.descendants().filter_map(pick).collect()
    }

    fn texts(&self, id: &str, tag: &str) -> Vec<String> {
        self.within(id, |node| node.text().filter(|_| node.has_tag_name(tag)).map(str::to_owned))
    }

    /// The title of each mark.
    fn titles(&self) -> Vec<String> {
        self.texts("marks", "title")
    }

    /// The names of the marks, sorted.
    fn names(&self) -> String {
        let name = |title: &String| title.split(" · ").next().unwrap().to_owned();
        let mut names: Vec<_> = self.titles().iter().map(name).collect();
        names.sort();
        names.join(", ")
    }

    /// The class and the outline of each path of a group.
    fn paths(&self, id: &str) -> Vec<(String, String)> {
        self.within(id, |node| {
            Some((
                node.attribute("class").unwrap_or("").to_owned(),
                node.attribute("d")?.to_owned(),
            ))
        })
    }
}
