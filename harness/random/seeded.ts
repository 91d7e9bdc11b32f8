import { createHash } from 'node:crypto';

/**
 * Numbers in [0, 1) that depend on the seed alone, on any machine (Doty-Humphrey's sfc32).
 * Generated scenarios are built from them, so a change here invalidates users' recordings.
 */
export function seededRandom(seed: number | string): () => number {
  // Hashing keeps the streams of neighbouring seeds unrelated.
  const digest = createHash('sha256').update(String(seed)).digest();
  let a = digest.readInt32LE(0);
  let b = digest.readInt32LE(4);
  let c = digest.readInt32LE(8);
  let counter = digest.readInt32LE(12);
  return () => {
    const output = (a + b + counter) | 0;
    counter = (counter + 1) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + output) | 0;
    return (output >>> 0) / 2 ** 32;
  };
}
