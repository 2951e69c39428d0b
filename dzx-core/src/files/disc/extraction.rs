//! Where extraction tools put the parts of a disc.

use std::path::Path;

use crate::{files::Files, formats::names::strip_folder};

/// How an extraction tool lays out a disc.
pub(crate) struct Extraction {
    /// The folder that holds the disc's files.
    pub root: &'static str,
    /// The disc's header, which may have `bi2.bin` joined to it.
    pub header: &'static [&'static str],
    pub apploader: &'static str,
    pub program: &'static str,
}

const EXTRACTIONS: [Extraction; 4] = [
    // Dolphin, nodtool and gclib.
    Extraction {
        root: "files",
        header: &["sys/boot.bin", "sys/bi2.bin"],
        apploader: "sys/apploader.img",
        program: "sys/main.dol",
    },
    // The data partition of a Wii disc.
    Extraction {
        root: "DATA/files",
        header: &["DATA/sys/boot.bin", "DATA/sys/bi2.bin"],
        apploader: "DATA/sys/apploader.img",
        program: "DATA/sys/main.dol",
    },
    // GCRebuilder.
    Extraction {
        root: "root",
        header: &["root/&&systemdata/ISO.hdr"],
        apploader: "root/&&systemdata/AppLoader.ldr",
        program: "root/&&systemdata/Start.dol",
    },
    // GameCube ISO Tool.
    Extraction {
        root: "root",
        header: &["sys/boot.bin", "sys/bi2.bin"],
        apploader: "sys/apploader.img",
        program: "sys/main.dol",
    },
];

/// The path on the disc of an extracted file.
pub(crate) fn strip_root(path: &str) -> Option<&str> {
    EXTRACTIONS.iter().find_map(|extraction| strip_folder(path, extraction.root))
}

impl Extraction {
    /// Whether a disc has been extracted to this folder.
    pub fn is_at(folder: &Path) -> bool {
        EXTRACTIONS.iter().any(|tool| folder.join(tool.header[0]).is_file())
    }

    /// How the files were extracted, if they are all of a disc.
    pub fn of(files: &dyn Files) -> Option<&'static Self> {
        EXTRACTIONS.iter().find(|tool| {
            files.find(tool.header[0]).is_some()
                && files.names().iter().any(|name| strip_folder(name, tool.root).is_some())
        })
    }
}
