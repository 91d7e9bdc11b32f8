/** How many leading elements are the very same in both lists. */
export function sharedPrefix<T>(first: readonly T[], second: readonly T[]): number {
  const most = Math.min(first.length, second.length);
  if (first === second) return most;
  let length = 0;
  while (length < most && first[length] === second[length]) length++;
  return length;
}
