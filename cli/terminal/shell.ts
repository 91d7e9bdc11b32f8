import { DEFAULT_SUITE } from '../suite/load-suite.ts';

function quote(word: string): string {
  return /^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** A line that the user can paste, started the way that this process was. */
export function commandLine(words: readonly string[]): string {
  const throughNpm = process.env.npm_execpath !== undefined || process.argv[1]?.includes('node_modules');
  return [throughNpm ? 'npx ctxbench' : 'ctxbench', ...words.map(quote)].join(' ');
}

export function suiteArgument(file: string): string[] {
  if (file === DEFAULT_SUITE) return [];
  return [file.startsWith('-') ? `./${file}` : file];
}
