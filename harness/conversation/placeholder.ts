/** Text of exactly this many tokens that holds no word, so that no expectation can match it. */
export const placeholder = (tokens: number): string => ' ...'.repeat(tokens);
