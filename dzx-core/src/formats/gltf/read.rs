//! Reads the triangles of a glTF scene, each where the scene puts it.

use glam::{DAffine3, DMat4, DQuat, DVec3};
use gltf::json::{
    self, Index,
    mesh::{Mode, Semantic},
    validation::Checked,
};

use super::{
    buffers::{Buffers, ReadBeside, damaged, item},
    names::{BACKDROP, without_copy_number},
};
use crate::diagnostic::{Cause, printable};

/// Far more than any collision holds. Objects may share a mesh, so a small file could ask for more
/// than fits in memory.
const MOST_CORNERS: usize = 3 << 20;

/// The extensions that change where triangles are.
const UNREADABLE: [&str; 5] = [
    "KHR_draco_mesh_compression",
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
    "KHR_mesh_quantization",
    "EXT_mesh_gpu_instancing",
];

/// All of a scene but its backdrop.
pub(super) struct Contents {
    /// Each comes after its parent.
    pub objects: Vec<Object>,
    /// Their names.
    pub materials: Vec<String>,
    pub has_backdrop: bool,
}

pub(super) struct Object {
    pub name: String,
    pub parent: Option<usize>,
    pub triangles: Vec<Triangle>,
}

pub(super) struct Triangle {
    /// Finite, and anticlockwise from its front.
    pub corners: [[f32; 3]; 3],
    pub material: Option<usize>,
}

/// Reads a GLB file, or glTF as JSON.
pub(super) fn read(file: &[u8], beside: ReadBeside) -> Result<Contents, Cause> {
    let (text, binary) = split(file)?;
    let text = text.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(text);
    let root = json::Root::from_slice(text).or_else(|why| with_empty_scenes(text).ok_or(why));
    let root = root.map_err(damaged)?;
    if !root.asset.version.starts_with("2.") {
        return Err(Cause::refused("it is not glTF 2"));
    }
    let mut used = root.extensions_used.iter().chain(&root.extensions_required);
    if let Some(name) = used.find(|name| UNREADABLE.contains(&name.as_str())) {
        return Err(Cause::refused(format!(
            "it uses {name}; export it again without compression or GPU instances"
        )));
    }
    let mut reader =
        Reader { root: &root, buffers: Buffers::new(&root, binary, beside), corners: 0 };
    let name = |it: &json::Material| printable(it.name.as_deref().unwrap_or_default()).into_owned();
    let materials = root.materials.iter().map(name).collect();
    let mut contents = Contents { objects: Vec::new(), materials, has_backdrop: false };

    let scene = item(&root.scenes, root.scene.unwrap_or(Index::new(0)), "scene")?;
    let mut pending =
        Vec::from_iter(scene.nodes.iter().rev().map(|&it| (it, None, DAffine3::IDENTITY)));
    let mut is_seen = vec![false; root.nodes.len()];
    while let Some((index, parent, above)) = pending.pop() {
        let node = item(&root.nodes, index, "node")?;
        if std::mem::replace(&mut is_seen[index.value()], true) {
            return Err(damaged(format!("node {index} is in the scene twice, or inside itself")));
        }
        let name = node.name.as_deref().map_or(format!("node {index}"), |it| printable(it).into());
        if without_copy_number(&name).eq_ignore_ascii_case(BACKDROP) {
            contents.has_backdrop = true;
            continue;
        }
        let (own, transform) = (contents.objects.len(), above * transform(node));
        let triangles = reader.triangles(node, &name, transform)?;
        pending.extend(node.children.iter().flatten().rev().map(|&it| (it, Some(own), transform)));
        contents.objects.push(Object { name, parent, triangles });
    }
    Ok(contents)
}

/// An empty scene has no `nodes`, which the `gltf` crate takes for a mistake.
fn with_empty_scenes(text: &[u8]) -> Option<json::Root> {
    let mut root: json::Value = serde_json::from_slice(text).ok()?;
    for scene in root.get_mut("scenes")?.as_array_mut()? {
        scene.as_object_mut()?.entry("nodes").or_insert(serde_json::json!([]));
    }
    serde_json::from_value(root).ok()
}

/// The JSON of a file, and its binary chunk.
fn split(file: &[u8]) -> Result<(&[u8], Option<&[u8]>), Cause> {
    if !file.starts_with(b"glTF") {
        return Ok((file, None));
    }
    let word = |at: usize| Some(u32::from_le_bytes(*file.get(at..)?.first_chunk()?) as usize);
    let chunk = |at: usize, kind: &[u8]| {
        let body = file.get(at + 8..)?.get(..word(at)?)?;
        (&file[at + 4..at + 8] == kind).then_some(body)
    };
    match word(8) {
        Some(length) if length <= file.len() => {}
        _ => return Err(damaged(format!("it is cut short after {} bytes", file.len()))),
    }
    let text = chunk(12, b"JSON").ok_or_else(|| damaged("it does not start with its JSON"))?;
    Ok((text, chunk(20 + text.len(), b"BIN\0")))
}

fn transform(node: &json::Node) -> DAffine3 {
    if let Some(matrix) = node.matrix {
        return DAffine3::from_mat4(DMat4::from_cols_array(&matrix.map(f64::from)));
    }
    let vector = |parts: [f32; 3]| DVec3::from(parts.map(f64::from));
    let rotation = node.rotation.map(|it| DQuat::from_array(it.0.map(f64::from)).normalize());
    DAffine3::from_scale_rotation_translation(
        node.scale.map_or(DVec3::ONE, vector),
        rotation.unwrap_or_default(),
        node.translation.map_or(DVec3::ZERO, vector),
    )
}

struct Reader<'a> {
    root: &'a json::Root,
    buffers: Buffers<'a>,
    /// How many positions and indices have been read.
    corners: usize,
}

impl Reader<'_> {
    fn triangles(
        &mut self,
        node: &json::Node,
        name: &str,
        transform: DAffine3,
    ) -> Result<Vec<Triangle>, Cause> {
        let Some(mesh) = node.mesh else { return Ok(Vec::new()) };
        if node.skin.is_some() {
            return Err(Cause::refused(format!(
                "`{name}` is bent by an armature; apply that first"
            )));
        }
        let mesh = item(&self.root.meshes, mesh, "mesh")?;
        let weights = node.weights.as_deref().or(mesh.weights.as_deref()).unwrap_or_default();
        let mut triangles = Vec::new();
        for primitive in &mesh.primitives {
            primitive.material.map(|it| item(&self.root.materials, it, "material")).transpose()?;
            let positions = self.positions(primitive, weights)?;
            let place = |index: usize| {
                let count = positions.len();
                let missing = || damaged(format!("`{name}` uses vertex {index}, but has {count}"));
                let place = transform.transform_point3(*positions.get(index).ok_or_else(missing)?);
                let why = || format!("vertex {index} of `{name}` is not a finite position");
                let place = Some(place.as_vec3()).filter(|it| it.is_finite());
                place.map(<[f32; 3]>::from).ok_or_else(|| Cause::refused(why()))
            };
            for [a, b, c] in self.faces(primitive, positions.len())? {
                // A mirror would turn the triangle's front to the back.
                let [b, c] = if transform.matrix3.determinant() < 0.0 { [c, b] } else { [b, c] };
                let material = primitive.material.map(|it| it.value());
                triangles.push(Triangle { corners: [place(a)?, place(b)?, place(c)?], material });
            }
        }
        Ok(triangles)
    }

    /// With its shape keys at the strength that the file gives them.
    fn positions(
        &mut self,
        primitive: &json::mesh::Primitive,
        weights: &[f32],
    ) -> Result<Vec<DVec3>, Cause> {
        let accessor = primitive.attributes.get(&Checked::Valid(Semantic::Positions));
        let accessor = *accessor.ok_or_else(|| damaged("a mesh has no positions"))?;
        self.spend(accessor)?;
        let mut positions = self.buffers.vectors(accessor)?;
        for (target, &weight) in primitive.targets.iter().flatten().zip(weights) {
            let Some(accessor) = target.positions else { continue };
            self.spend(accessor)?;
            for (position, shift) in positions.iter_mut().zip(self.buffers.vectors(accessor)?) {
                *position += shift * f64::from(weight);
            }
        }
        Ok(positions)
    }

    fn faces(
        &mut self,
        primitive: &json::mesh::Primitive,
        vertices: usize,
    ) -> Result<Vec<[usize; 3]>, Cause> {
        let indices = match primitive.indices {
            Some(accessor) => self.spend(accessor).and_then(|()| self.buffers.indices(accessor))?,
            None => (0..vertices).collect(),
        };
        let windows = indices.array_windows();
        Ok(match primitive.mode {
            Checked::Valid(Mode::Triangles) => match indices.as_chunks() {
                (faces, []) => faces.to_vec(),
                _ => {
                    return Err(damaged(format!(
                        "{} corners make no whole triangles",
                        indices.len()
                    )));
                }
            },
            Checked::Valid(Mode::TriangleStrip) => windows
                .zip([false, true].into_iter().cycle())
                .map(|(&[a, b, c], is_odd)| if is_odd { [a, c, b] } else { [a, b, c] })
                .collect(),
            Checked::Valid(Mode::TriangleFan) => {
                windows.map(|&[_, b, c]| [indices[0], b, c]).collect()
            }
            Checked::Valid(_) => Vec::new(),
            Checked::Invalid => return Err(damaged("a mesh has an unknown mode")),
        })
    }

    fn spend(&mut self, accessor: Index<json::Accessor>) -> Result<(), Cause> {
        let count = item(&self.root.accessors, accessor, "accessor")?.count.0;
        self.corners += count.clamp(1, MOST_CORNERS as u64 + 1) as usize;
        if self.corners > MOST_CORNERS {
            return Err(Cause::refused(format!(
                "it has too many triangles: its meshes have more than {MOST_CORNERS} corners"
            )));
        }
        Ok(())
    }
}
