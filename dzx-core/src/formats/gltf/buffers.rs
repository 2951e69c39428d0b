//! Reads the numbers of a glTF file, checking every offset and every path.

use std::{borrow::Cow, collections::HashMap, fmt::Display};

use base64::{Engine, engine::general_purpose::STANDARD};
use glam::DVec3;
use gltf::json::{
    self, Index,
    accessor::{ComponentType, Type},
    validation::Checked::Valid,
};
use percent_encoding::percent_decode_str;

use crate::diagnostic::{Cause, printable};

/// Reads a file that a glTF file names, by a path that stays within its folder.
pub(crate) type ReadBeside<'a> = &'a dyn Fn(&str) -> Result<Vec<u8>, Cause>;

/// How much the buffers outside the file may hold, all told.
const MOST_BYTES: usize = 512 << 20;

pub(super) fn damaged(why: impl Display) -> Cause {
    Cause::Format(format!("the glTF is damaged: {}", printable(&why.to_string())).into(), None)
}

pub(super) fn item<'a, T>(list: &'a [T], index: Index<T>, noun: &str) -> Result<&'a T, Cause> {
    let missing = || damaged(format!("it uses {noun} {index}, but has {}", list.len()));
    list.get(index.value()).ok_or_else(missing)
}

/// Each buffer is loaded when it is first needed.
pub(super) struct Buffers<'a> {
    root: &'a json::Root,
    binary: Option<&'a [u8]>,
    beside: ReadBeside<'a>,
    loaded: HashMap<usize, Cow<'a, [u8]>>,
    size: usize,
}

impl<'a> Buffers<'a> {
    pub fn new(root: &'a json::Root, binary: Option<&'a [u8]>, beside: ReadBeside<'a>) -> Self {
        Self { root, binary, beside, loaded: HashMap::new(), size: 0 }
    }

    /// The caller has limited the accessor's count.
    pub fn vectors(&mut self, index: Index<json::Accessor>) -> Result<Vec<DVec3>, Cause> {
        let accessor = item(&self.root.accessors, index, "accessor")?;
        let (Valid(Type::Vec3), Some(ComponentType::F32)) = (accessor.type_, number_type(accessor))
        else {
            return Err(damaged(format!("accessor {index} does not hold positions")));
        };
        self.elements(accessor, 12, |bytes| {
            let parts = bytes.as_chunks().0;
            DVec3::from([0, 1, 2].map(|axis| f64::from(f32::from_le_bytes(parts[axis]))))
        })
    }

    /// The caller has limited the accessor's count.
    pub fn indices(&mut self, index: Index<json::Accessor>) -> Result<Vec<usize>, Cause> {
        use ComponentType::{U8, U16, U32};
        let accessor = item(&self.root.accessors, index, "accessor")?;
        let (Valid(Type::Scalar), Some(number @ (U8 | U16 | U32))) =
            (accessor.type_, number_type(accessor))
        else {
            return Err(damaged(format!("accessor {index} does not hold indices")));
        };
        self.elements(accessor, number.size(), unsigned)
    }

    fn elements<T: Clone + Default>(
        &mut self,
        accessor: &json::Accessor,
        size: usize,
        decode: fn(&[u8]) -> T,
    ) -> Result<Vec<T>, Cause> {
        let (offset, count) = (accessor.byte_offset.map_or(0, |it| it.0), accessor.count.0);
        let mut elements = match accessor.buffer_view {
            Some(view) => self.strided(view, offset, count, size)?.map(decode).collect(),
            None => vec![T::default(); count as usize],
        };
        let Some(json::accessor::sparse::Sparse { count, indices, values, .. }) = &accessor.sparse
        else {
            return Ok(elements);
        };
        let (Valid(number), true) = (indices.component_type, count.0 <= accessor.count.0) else {
            return Err(damaged("a sparse accessor has a bad count or type"));
        };
        let places =
            self.strided(indices.buffer_view, indices.byte_offset.0, count.0, number.0.size())?;
        let places: Vec<_> = places.map(unsigned).collect();
        let values = self.strided(values.buffer_view, values.byte_offset.0, count.0, size)?;
        for (place, value) in places.into_iter().zip(values) {
            let outside =
                || damaged(format!("a sparse accessor sets element {place}, which it lacks"));
            *elements.get_mut(place).ok_or_else(outside)? = decode(value);
        }
        Ok(elements)
    }

    /// The bytes of each of `count` elements of a view.
    fn strided(
        &mut self,
        index: Index<json::buffer::View>,
        offset: u64,
        count: u64,
        size: usize,
    ) -> Result<impl Iterator<Item = &[u8]>, Cause> {
        fn part(bytes: &[u8], start: u64, length: u64) -> Option<&[u8]> {
            bytes.get(start.try_into().ok()?..)?.get(..length.try_into().ok()?)
        }
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        let stride = view.byte_stride.map_or(size, |it| it.0.max(size));
        let steps = count.checked_sub(1).map(|steps| steps.saturating_mul(stride as u64));
        let length = steps.map_or(0, |it| it.saturating_add(size as u64));
        let bytes = part(
            self.buffer(view.buffer)?,
            view.byte_offset.map_or(0, |it| it.0),
            view.byte_length.0,
        )
        .ok_or_else(|| damaged(format!("buffer view {index} runs past the end of its buffer")))?;
        let bytes = part(bytes, offset, length).ok_or_else(|| {
            damaged(format!("{count} elements do not fit in buffer view {index}"))
        })?;
        Ok(bytes.chunks(stride).map(move |element| &element[..size]))
    }

    fn buffer(&mut self, index: Index<json::Buffer>) -> Result<&[u8], Cause> {
        if !self.loaded.contains_key(&index.value()) {
            let bytes = match &item(&self.root.buffers, index, "buffer")?.uri {
                Some(uri) => Cow::from(self.fetch(uri)?),
                None => self.binary.ok_or_else(|| damaged("its binary chunk is missing"))?.into(),
            };
            self.loaded.insert(index.value(), bytes);
        }
        Ok(&self.loaded[&index.value()])
    }

    fn fetch(&mut self, uri: &str) -> Result<Vec<u8>, Cause> {
        if let Some((_, data)) = uri.strip_prefix("data:").and_then(|it| it.split_once(";base64,"))
        {
            return STANDARD
                .decode(data)
                .map_err(|error| damaged(format!("in a buffer's data: {error}")));
        }
        let path = percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
        let shown = printable(&path);
        if path.starts_with('/') || path.contains(':') || path.split('/').any(|name| name == "..") {
            return Err(Cause::refused(format!("it points outside its folder, at `{shown}`")));
        }
        let bytes = (self.beside)(&path)
            .map_err(|cause| Cause::refused(format!("it needs `{shown}`: {cause}")))?;
        self.size += bytes.len();
        if self.size > MOST_BYTES { Err(Cause::TooLarge(MOST_BYTES as u64)) } else { Ok(bytes) }
    }
}

fn number_type(accessor: &json::Accessor) -> Option<ComponentType> {
    if let Valid(number) = accessor.component_type { Some(number.0) } else { None }
}

fn unsigned(little_endian: &[u8]) -> usize {
    little_endian.iter().rev().fold(0, |high, &low| high << 8 | usize::from(low))
}
