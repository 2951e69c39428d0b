//! The shapes and colours that the picture and the page share. Nothing is told by colour alone:
//! each kind has its own shape, each hazard its own hatching, and each change its own sign.

use serde::{Deserialize, Serialize};

/// What kind of mark an entry gets. An earlier one is drawn on top, and is labelled first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum MarkKind {
    Spawn,
    Exit,
    Chest,
    Door,
    Enemy,
    Character,
    Pickup,
    Path,
    Object,
    Trigger,
    Plant,
    /// Not an actor: a camera, a light, a sound or a setting.
    Other,
}

#[derive(Serialize)]
pub(super) struct KindStyle {
    pub kind: MarkKind,
    pub title: &'static str,
    /// A path around the origin, in pixels.
    pub glyph: &'static str,
    pub colour: &'static str,
}

/// In the order of [`MarkKind`].
pub(super) const KINDS: [KindStyle; 12] = {
    const fn style(
        kind: MarkKind,
        title: &'static str,
        colour: &'static str,
        glyph: &'static str,
    ) -> KindStyle {
        KindStyle { kind, title, glyph, colour }
    }
    [
        style(MarkKind::Spawn, "Spawn", "#12753a", "M-8 0a8 8 0 1 0 16 0a8 8 0 1 0-16 0z"),
        style(MarkKind::Exit, "Exit", "#c71fb4", "M-7-3h6v-4.5l9 7.5-9 7.5v-4.5h-6z"),
        style(MarkKind::Chest, "Chest", "#e8a200", "M-7 5v-6q0-4.5 4-4.5h6q4 0 4 4.5v6z"),
        style(MarkKind::Door, "Door", "#9a5420", "M-9-3h18v6h-18z"),
        style(MarkKind::Enemy, "Enemy", "#dc2828", "M0-7.5l7 12.5h-14z"),
        style(MarkKind::Character, "Character", "#2468e0", "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0z"),
        style(MarkKind::Pickup, "Pickup", "#00a3b0", "M0-7l5 7-5 7-5-7z"),
        style(MarkKind::Path, "Path", "#e06a10", "M0-5l4.8 3.5-1.8 5.5h-6l-1.8-5.5z"),
        style(MarkKind::Object, "Object", "#667085", "M-4-4h8v8h-8z"),
        style(MarkKind::Trigger, "Trigger", "#8b5cf0", "M-2-6h4v4h4v4h-4v4h-4v-4h-4v-4h4z"),
        style(MarkKind::Plant, "Plant", "#3f9b2f", "M-3 4l-3-7 4 2.5 2-6 2 6 4-2.5-3 7z"),
        style(MarkKind::Other, "Other", "#8d8378", "M-4-4h8l-2.5 4 2.5 4h-8l2.5-4z"),
    ]
};

impl MarkKind {
    pub fn style(self) -> &'static KindStyle {
        &KINDS[self as usize]
    }
}

/// The tip that shows which way a mark faces, when that is towards +z.
pub(super) const POINTER: &str = "M-3.6 3h7.2l-3.6 10z";

/// How a part of the floor is filled. At one height, a later one is drawn on top.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(super) enum Paint {
    Void,
    Water,
    Poison,
    Lava,
    Ground,
    Exit,
}

#[derive(Serialize)]
pub(super) struct Hatch {
    pub paint: Paint,
    pub title: &'static str,
    /// In the light and in the dark.
    pub fill: [&'static str; 2],
    pub opacity: f32,
    /// Strokes within a tile of [`TILE`] pixels.
    pub strokes: &'static str,
    pub ink: &'static str,
}

pub(super) const TILE: u8 = 16;

pub(super) const HATCHES: [Hatch; 5] = [
    Hatch {
        paint: Paint::Water,
        title: "Water",
        fill: ["#7dbdea", "#1b5488"],
        opacity: 0.72,
        strokes: "M2 8q1.5-2 3 0t3 0",
        ink: "#4f9bd3",
    },
    Hatch {
        paint: Paint::Lava,
        title: "Lava",
        fill: ["#f2703a", "#c8481a"],
        opacity: 0.92,
        strokes: "M1 6l3-4 3 4M9 14l3-4 3 4",
        ink: "#ffe08a",
    },
    Hatch {
        paint: Paint::Poison,
        title: "Poison",
        fill: ["#b98ad8", "#6d3d92"],
        opacity: 0.8,
        strokes: "M2 4a2 2 0 1 0 4 0a2 2 0 1 0-4 0M10 12a2 2 0 1 0 4 0a2 2 0 1 0-4 0",
        ink: "#eed9ff",
    },
    Hatch {
        paint: Paint::Void,
        title: "Void",
        fill: ["#565a66", "#050608"],
        opacity: 0.7,
        strokes: "M0 0l16 16M16 0l-16 16",
        ink: "#b9bec9",
    },
    Hatch {
        paint: Paint::Exit,
        title: "Exit floor",
        fill: ["#ee8fe3", "#a3309a"],
        opacity: 0.65,
        strokes: "M0 8l8-8M0 16l16-16M8 16l8-8",
        ink: "#d640c5",
    },
];

/// How many shades of ground there are.
pub(super) const SHADES: usize = 12;

/// The shades of ground from the lowest up, in the light and in the dark. Their lightness runs
/// one way, so that height can be read without colour.
pub(super) const RAMPS: [[&str; SHADES]; 2] = [
    [
        "#fcf7e6", "#f8efd2", "#f2e6bd", "#e6e2b0", "#d6dba5", "#c5d39b", "#b4ca93", "#a4c08c",
        "#95b486", "#8aa681", "#82977c", "#7b8876",
    ],
    [
        "#37342a", "#3f3c2d", "#464430", "#484c33", "#495437", "#4b5c3c", "#4f6543", "#556e4b",
        "#5e7755", "#698061", "#768a6e", "#85947c",
    ],
];

/// What became of an entry since the baseline. `Moved` means that its position differs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(super) enum MarkChange {
    Added,
    Moved,
    Changed,
    Removed,
}

#[derive(Serialize)]
pub(super) struct ChangeStyle {
    pub change: MarkChange,
    /// Strokes within a disc of 6 pixels.
    pub sign: &'static str,
    pub colour: &'static str,
}

/// In the order of [`MarkChange`].
pub(super) const CHANGES: [ChangeStyle; 4] = [
    ChangeStyle { change: MarkChange::Added, sign: "M-3.5 0h7M0-3.5v7", colour: "#16963f" },
    ChangeStyle { change: MarkChange::Moved, sign: "M-3.5 0h7M0-3l3.5 3-3.5 3", colour: "#1f76e8" },
    ChangeStyle { change: MarkChange::Changed, sign: "M-4 1q2-4 4-1t4-1", colour: "#b87800" },
    ChangeStyle { change: MarkChange::Removed, sign: "M-3-3l6 6M3-3l-6 6", colour: "#dc2828" },
];
