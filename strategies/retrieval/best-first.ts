/**
 * Yields `items` by falling score, the later of two equals first. It is a heap, since only the first few of
 * many are taken. It rearranges `items`.
 */
export function* bestFirst(items: number[], scores: Float64Array): Generator<number> {
  const beats = (a: number, b: number): boolean =>
    (scores[a] as number) > (scores[b] as number) || (scores[a] === scores[b] && a > b);

  function sink(from: number, size: number): void {
    const item = items[from] as number;
    let at = from;
    for (let child = 2 * at + 1; child < size; child = 2 * at + 1) {
      if (child + 1 < size && beats(items[child + 1] as number, items[child] as number)) child++;
      if (!beats(items[child] as number, item)) break;
      items[at] = items[child] as number;
      at = child;
    }
    items[at] = item;
  }

  for (let at = (items.length >> 1) - 1; at >= 0; at--) sink(at, items.length);
  for (let size = items.length; size > 0; size--) {
    yield items[0] as number;
    items[0] = items[size - 1] as number;
    sink(0, size - 1);
  }
}
