// Small helpers that know nothing of the page.

/**
 * `make`, called only once for each key.
 * @template K, V
 * @param {(key: K) => V} make
 * @returns {(key: K) => V}
 */
export function remembered(make) {
  const [byValue, byObject] = [new Map(), new WeakMap()];
  return (key) => {
    /** @type {Map<any, V> | WeakMap<any, V>} */
    const made = typeof key === "object" ? byObject : byValue;
    if (!made.has(key)) made.set(key, make(key));
    return /** @type {V} */ (made.get(key));
  };
}

/**
 * Tells whether some work is still the latest of its kind: `const isLatest = start()`.
 * @returns {() => () => boolean}
 */
export function turns() {
  let last = 0;
  return () => {
    const own = ++last;
    return () => own === last;
  };
}

/**
 * @template T, K
 * @param {Iterable<T>} items
 * @param {(item: T) => K} keyOf
 */
export function grouped(items, keyOf) {
  /** @type {Map<K, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** @type {(count: number, noun: string, plural?: string) => string} */
export const counted = (count, noun, plural = `${noun}s`) => `${count} ${count === 1 ? noun : plural}`;

/** @type {(parts: unknown[]) => string} Each part that says something, once. */
export const dotted = (parts) => [...new Set(parts.filter(Boolean))].join(" · ");

/** @type {(pos: Position) => Point} */
export const flat = ([x, , z]) => [x, z];

/** @type {(a: Point, b: Point) => number} */
export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** @type {(a: Position, b: Position) => Position} */
export const plus = (a, b) => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];

/** @type {(a: Position, b: Position) => Position} */
export const minus = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];

/** @type {(point: Point, degrees: number) => Point} As the games turn an actor by its heading. */
export function rotated([x, z], degrees) {
  const [sin, cos] = [Math.sin((degrees * Math.PI) / 180), Math.cos((degrees * Math.PI) / 180)];
  return [x * cos + z * sin, z * cos - x * sin];
}

/**
 * The shortest text that gives this 32-bit float, as layout text writes it.
 * @param {number} number
 */
export function floatText(number) {
  const rounded = [1, 2, 3, 4, 5, 6, 7, 8].map((digits) => Number(number.toPrecision(digits)));
  const shortest = rounded.find((it) => Math.fround(it) === Math.fround(number)) ?? Number(number.toPrecision(9));
  return Number.isInteger(shortest) ? shortest.toFixed(1) : String(shortest);
}

/** @type {(pos: Position, isWhole?: boolean) => string} */
export const positionText = (pos, isWhole) => `(${pos.map((part) => (isWhole ? Math.round(part) : floatText(part))).join(", ")})`;
