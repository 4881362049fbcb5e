const Z = 1.96;

/** The Wilson lower bound: the share of up-votes that a post has at least, with 95% confidence. */
export function confidence(up: number, down: number): number {
  // Rounding would leave a tiny number here, and so break the tie that fewer down-votes should decide.
  if (up === 0) return 0;
  const votes = up + down;
  return (up + (Z * Z) / 2 - Z * Math.sqrt((up * down) / votes + (Z * Z) / 4)) / (votes + Z * Z);
}
