const CAPACITY = 50_000;

/** Remembers a pure function's answers. A cluster's objects repeat the same few keys over and over. */
export function memoized<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const answers = new Map<Key, Value>();
  return (key) => {
    let answer = answers.get(key);
    if (answer === undefined) {
      if (answers.size >= CAPACITY) answers.clear();
      answers.set(key, (answer = compute(key)));
    }
    return answer;
  };
}

interface MapOrWeakMap<Key, Value> extends Pick<Map<Key, Value>, 'has' | 'get'> {
  set(key: Key, value: Value): unknown;
}

/** What the map has for the key. If that is nothing, it is made and added. */
export function getOrAdd<Key, Value>(map: MapOrWeakMap<Key, Value>, key: Key, make: () => Value): Value {
  if (!map.has(key)) map.set(key, make());
  return map.get(key) as Value;
}

/** As `memoized`, for keys that never change. An answer lasts only as long as its key. */
export function weaklyMemoized<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const answers = new WeakMap<Key, Value>();
  return (key) => {
    let answer = answers.get(key);
    if (answer === undefined) answers.set(key, (answer = compute(key)));
    return answer;
  };
}

/** Calls the function when its answer is first needed. */
export function once<Value extends object>(compute: () => Value): () => Value {
  let answer: Value | undefined;
  return () => (answer ??= compute());
}

/** Remembers only the latest answer. Work on one object asks the same question many times, and then never again. */
export function lastMemoized<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  let last: { key: Key; answer: Value } | undefined;
  return (key) => (last && last.key === key ? last : (last = { key, answer: compute(key) })).answer;
}
