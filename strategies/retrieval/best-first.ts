/** A higher score wins, and the later of two equals. */
const beats = (scores: Float64Array, a: number, b: number): boolean =>
  (scores[a] as number) > (scores[b] as number) || (scores[a] === scores[b] && a > b);

/** The best `count` items, best first. */
export function bestFew(items: readonly number[], scores: Float64Array, count: number): number[] {
  const best: number[] = [];
  for (const item of items) {
    let at = best.length;
    while (at > 0 && beats(scores, item, best[at - 1] as number)) at--;
    if (at === count) continue;
    best.splice(at, 0, item);
    if (best.length > count) best.pop();
  }
  return best;
}

/** Yields `items` best first. It is a heap, since only the first few of many are taken. It rearranges `items`. */
export function* bestFirst(items: number[], scores: Float64Array): Generator<number> {
  function sink(from: number, size: number): void {
    const item = items[from] as number;
    let at = from;
    for (let child = 2 * at + 1; child < size; child = 2 * at + 1) {
      if (child + 1 < size && beats(scores, items[child + 1] as number, items[child] as number)) child++;
      if (!beats(scores, items[child] as number, item)) break;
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
