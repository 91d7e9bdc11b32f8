const Z = 1.959963984540054;
/** For 1 to 4 degrees of freedom, where the series below is too low. */
const FIRST = [12.7062, 4.3027, 3.1824, 2.7764];

/** The 97.5% point of Student's t. A fraction below 5 is rounded down, which errs on the wide side. */
export function studentT(degrees: number): number {
  const exact = FIRST[Math.max(1, Math.floor(degrees + 1e-9)) - 1];
  if (exact !== undefined) return exact;
  // The Cornish-Fisher expansion about the normal quantile.
  const square = Z * Z;
  const first = (square + 1) / 4;
  const second = ((5 * square + 16) * square + 3) / 96;
  const third = (((3 * square + 19) * square + 17) * square - 15) / 384;
  const fourth = ((((79 * square + 776) * square + 1482) * square - 1920) * square - 945) / 92160;
  return Z * (1 + (first + (second + (third + fourth / degrees) / degrees) / degrees) / degrees);
}
