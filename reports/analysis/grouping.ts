/** Groups come in the order of their first item. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** One key for several parts. Any text is a valid name, so no separator would be safe. */
export function keyOf(...parts: readonly (string | number | boolean | undefined)[]): string {
  return JSON.stringify(parts);
}
