// The paths of test/cases: `.spec.containers[web].env[OLD]`, where a field's name may itself hold dots.

/** The `[container, key]` pairs that lead to a path, or undefined if the object lacks it. */
function locate(value, path) {
  if (path === '') return [];
  if (typeof value !== 'object' || value === null) return undefined;
  for (const [key, child] of Object.entries(value)) {
    const step = Array.isArray(value) ? `[${child?.name}]` : `.${key}`;
    const rest = path.startsWith(step) ? locate(child, path.slice(step.length)) : undefined;
    if (rest) return [[value, key], ...rest];
  }
  return undefined;
}

export function valueAt(object, path) {
  const [container, key] = locate(object, path)?.at(-1) ?? [];
  return container?.[key];
}

/** A copy without these paths, and without the containers that held nothing else. */
export function withoutPaths(object, paths) {
  const copy = structuredClone(object);
  for (const path of paths) {
    for (const [container, key] of locate(copy, path)?.reverse() ?? []) {
      if (Array.isArray(container)) container.splice(Number(key), 1);
      else delete container[key];
      if (Object.keys(container).length > 0) break;
    }
  }
  return copy;
}
