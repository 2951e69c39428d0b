// Makes a stage from the JSON of page/details.rs, in which marks share what they have in common.

/** @type {(ref: Ref) => string} */
export const keyOf = ([, file, chunk, index]) => `${file}|${chunk}|${index}`;

/** @type {(stage: Stage, mark: Mark) => Ref} */
export const refOf = (stage, { chunk, index }) => [stage.id, chunk.file.path, chunk.key, index];

/** @type {(stage: Stage, ref: Ref) => Mark | undefined} */
export const markAt = (stage, ref) => (ref[0] === stage.id ? stage.byKey.get(keyOf(ref)) : undefined);

export const isPlaced = /** @returns {mark is Placed} */ (/** @type {Mark} */ mark) => mark.pos !== undefined;

/** @type {(mark: Mark) => string[][]} Each field's name, meaning and value. */
export const fieldsOf = (mark) => mark.values.split("\t", mark.fields.length).map((value, at) => [...mark.fields[at], value]);

/**
 * @param {string} id
 * @param {any} json
 * @param {[string, string][]} fields The names and meanings that the JSON numbers.
 * @param {Stage} [old] It gives the marks of the files that the JSON leaves out.
 * @returns {Stage}
 */
export function readStage(id, { marks, about }, fields, old) {
  const chunks = about.chunks.map((/** @type {any} */ it) => ({ ...it, file: about.files[it.file] }));
  const sorts = about.sorts.map((/** @type {any} */ it) => ({ ...it, fields: it.fields.map((/** @type {number} */ at) => fields[at]) }));
  for (const mark of marks) {
    const [sort, chunk, index] = [sorts[mark.at[0]], chunks[mark.at[1]], mark.at[2]];
    Object.assign(mark, sort, { chunk, index });
    mark.rooms ??= chunk.file.room === null ? [] : [chunk.file.room];
  }
  const all = !old ? marks : about.files.flatMap((/** @type {any} */ file) =>
    (file.isLeftOut ? old.marks : marks).filter((/** @type {Mark} */ mark) => mark.chunk.file.path === file.path));
  /** @type {Stage} */
  const stage = { id, files: about.files, rooms: about.rooms, layers: about.layers, marks: all, findings: about.findings, byKey: new Map() };
  for (const mark of stage.marks) {
    stage.byKey.set(keyOf(refOf(stage, mark)), mark);
    if (mark.findings) mark.findings = undefined;
  }
  for (const finding of stage.findings) {
    const mark = finding.to && markAt(stage, finding.to);
    if (mark) (mark.findings ??= []).push(finding);
  }
  return stage;
}
