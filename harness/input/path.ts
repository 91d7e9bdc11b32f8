/** The keys and list positions that lead to a part of a document. */
export type Path = readonly (string | number)[];

export function valueAt(root: unknown, path: Path): unknown {
  let value = root;
  for (const key of path) {
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, key)) return undefined;
    value = (value as Record<string | number, unknown>)[key];
  }
  return value;
}

/** As in `turns[2].expect`. */
export function placeOf(path: Path): string {
  return path.map((key, at) => (typeof key === 'number' ? `[${key}]` : at === 0 ? key : `.${key}`)).join('');
}

/** A copy of `root` with values replaced. The original is kept, since an alias may use it elsewhere. */
export function withValues(root: unknown, changes: readonly (readonly [Path, unknown])[]): unknown {
  type Container = Record<string | number, unknown>;
  const holder: Container = { root };
  const copies = new Set<unknown>();
  for (const [path, value] of changes) {
    let parent = holder;
    let key: string | number = 'root';
    for (const next of path) {
      const child = parent[key] as Container;
      if (!copies.has(child)) {
        parent[key] = Array.isArray(child) ? [...child] : { ...child };
        copies.add(parent[key]);
      }
      parent = parent[key] as Container;
      key = next;
    }
    parent[key] = value;
  }
  return holder.root;
}
