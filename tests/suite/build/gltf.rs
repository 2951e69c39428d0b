//! Binary glTF files, taken apart and put together.

use serde_json::{Value, json};

/// The two chunks of a GLB file.
#[derive(Clone)]
pub struct Glb {
    pub json: Value,
    pub binary: Vec<u8>,
}

pub type Corners = [[f32; 3]; 3];

fn number(value: &Value) -> usize {
    value.as_u64().unwrap_or(0) as usize
}

impl Glb {
    pub fn parse(file: &[u8]) -> Self {
        let word = |at: usize| u32::from_le_bytes(file[at..][..4].try_into().unwrap()) as usize;
        assert_eq!((&file[..4], word(8)), (&b"glTF"[..], file.len()));
        let json = serde_json::from_slice(&file[20..][..word(12)]).unwrap();
        Self { json, binary: file.get(28 + word(12)..).unwrap_or_default().to_vec() }
    }

    /// A scene of objects, each with a name, a material's name and triangles that share no vertex.
    pub fn of(objects: &[(&str, &str, &[Corners])]) -> Self {
        let (mut binary, mut lists) = (Vec::new(), [(); 5].map(|()| Vec::new()));
        for (index, (name, material, triangles)) in objects.iter().enumerate() {
            let (start, points) = (binary.len(), triangles.as_flattened());
            binary.extend(points.as_flattened().iter().flat_map(|it| it.to_le_bytes()));
            let items = [
                json!({ "name": name, "mesh": index }),
                json!({ "primitives": [{ "attributes": { "POSITION": index }, "material": index }] }),
                json!({ "name": material }),
                json!({ "bufferView": index, "componentType": 5126, "type": "VEC3", "count": points.len() }),
                json!({ "buffer": 0, "byteOffset": start, "byteLength": binary.len() - start }),
            ];
            lists.iter_mut().zip(items).for_each(|(list, item)| list.push(item));
        }
        let [nodes, meshes, materials, accessors, views] = lists;
        let json = json!({
            "asset": { "version": "2.0" }, "scenes": [{ "nodes": Vec::from_iter(0..objects.len()) }],
            "nodes": nodes, "meshes": meshes, "materials": materials, "accessors": accessors,
            "bufferViews": views, "buffers": [{ "byteLength": binary.len() }],
        });
        Self { json, binary }
    }

    pub fn file(&self) -> Vec<u8> {
        let chunk = |kind: &[u8], mut body: Vec<u8>, fill| {
            body.resize(body.len().next_multiple_of(4), fill);
            [&(body.len() as u32).to_le_bytes(), kind, &body].concat()
        };
        let text = chunk(b"JSON", self.json.to_string().into(), b' ');
        let binary = chunk(b"BIN\0", self.binary.clone(), 0);
        let length = (12 + text.len() + binary.len()) as u32;
        [&b"glTF\x02\0\0\0"[..], &length.to_le_bytes(), &text, &binary].concat()
    }

    pub fn list(&self, key: &str) -> &[Value] {
        self.json[key].as_array().map_or(&[], Vec::as_slice)
    }

    pub fn names(&self, key: &str) -> Vec<&str> {
        self.list(key).iter().map(|it| it["name"].as_str().unwrap()).collect()
    }

    #[track_caller]
    pub fn node(&self, name: &str) -> &Value {
        let found = self.list("nodes").iter().find(|node| node["name"] == name);
        found.unwrap_or_else(|| panic!("no {name} among {:?}", self.names("nodes")))
    }

    pub fn primitives(&self, node: &Value) -> &[Value] {
        let mesh = node.get("mesh").map(|mesh| &self.list("meshes")[number(mesh)]);
        mesh.map_or(&[], |mesh| mesh["primitives"].as_array().unwrap())
    }

    pub fn material(&self, primitive: &Value) -> &Value {
        &self.list("materials")[number(&primitive["material"])]
    }

    pub fn view(&self, index: &Value) -> &[u8] {
        let view = &self.list("bufferViews")[number(index)];
        &self.binary[number(&view["byteOffset"])..][..number(&view["byteLength"])]
    }

    /// The elements of an accessor that has a view to itself.
    pub fn read<const N: usize>(&self, index: &Value) -> Vec<[f32; N]> {
        let accessor = &self.list("accessors")[number(index)];
        let bytes = self.view(&accessor["bufferView"]);
        let numbers: Vec<f32> = match number(&accessor["componentType"]) {
            5123 => bytes.as_chunks().0.iter().map(|&it| u16::from_le_bytes(it).into()).collect(),
            5125 => bytes.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it) as f32).collect(),
            _ => bytes.as_chunks().0.iter().map(|&it| f32::from_le_bytes(it)).collect(),
        };
        numbers.as_chunks().0.to_vec()
    }

    pub fn triangles(&self, primitive: &Value) -> Vec<Corners> {
        let positions = self.read::<3>(&primitive["attributes"]["POSITION"]);
        let faces = self.read::<3>(&primitive["indices"]);
        faces.iter().map(|face| face.map(|index| positions[index as usize])).collect()
    }
}
