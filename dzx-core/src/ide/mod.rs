//! What a text editor asks about layouts, patches, schemas and `dzx.ron`, in paths and byte offsets.
//! `dzx lsp` puts it in the terms of the Language Server Protocol.
//!
//! ```
//! use dzx_core::{Schemas, ide};
//!
//! let text = r#"Layout(format: 2, game: WindWaker, chunks: [(magic: "ACTR", entries: [bokob"#;
//! let (mut workspace, path) = (ide::Workspace::new(Schemas::builtin()), "unsaved.ron".as_ref());
//! workspace.set_text(path, text.into());
//! assert!(!workspace.diagnostics(path).is_empty());
//! let completions = ide::complete(&workspace.source(path).unwrap(), text.len()).unwrap();
//! assert!(completions.items[0].text.starts_with(r#"(name: "Bk", pos: "#));
//! ```

mod buffer;
mod colors;
mod complete;
mod diagnostics;
mod fixes;
mod format;
mod grammar;
mod hints;
mod hover;
mod keys;
mod navigate;
mod new_entry;
mod node;
mod outline;
mod probe;
mod query;
mod root;
mod source;
mod spelling;
mod structural;
mod values;
mod workspace;

pub use colors::{Swatch, colors, spell_color};
pub use complete::{Completion, CompletionKind, Completions, complete};
pub use diagnostics::Problem;
pub use fixes::{Fix, fixes};
pub use format::format;
pub use hints::{Hint, hints};
pub use hover::{Tooltip, hover};
pub use navigate::{definition, references};
pub use outline::{Symbol, SymbolKind, outline};
pub use source::{FileEdit, FileSpan, Source};
pub use workspace::Workspace;
