import { stringify } from 'csv-stringify/sync';

type Value = string | number | boolean | undefined;

/** Each column's header and how to read it from a record, in order. */
export type Columns<Item> = Readonly<Record<string, (item: Item) => Value>>;

const ROWS_A_CHUNK = 500;
const SIGNED_NUMBER = /^[+-](\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
/** What a spreadsheet would run. The library's own switch would also spoil an answer of -5. */
const FORMULA = /^(?:[\t\r]|\s*[=+\-@＝＋－＠])/;

function inert(value: Value): Value {
  if (typeof value !== 'string') return value;
  return FORMULA.test(value) && !SIGNED_NUMBER.test(value) ? `'${value}` : value;
}

/** At most `digits` decimals, and never an exponent. */
export function decimal(value: number | undefined, digits: number): string | undefined {
  if (value === undefined) return undefined;
  const scale = 10 ** digits;
  const rounded = Math.round(value * scale) / scale;
  return rounded !== 0 && Math.abs(rounded) < 1e-6
    ? rounded.toFixed(digits).replace(/0+$/, '')
    : String(rounded);
}

const needsQuotes = (value: Value): boolean => typeof value === 'string' && /[",\r\n]/.test(value);

/** Rows of figures and plain names are most of the output, and joining them is several times as fast. */
function lines(rows: readonly Value[][]): string {
  if (rows.some((row) => row.some(needsQuotes)))
    return stringify(rows.map((row) => row.map((value) => value?.toString())));
  return rows.map((row) => `${row.join()}\n`).join('');
}

export function* csv<Item>(columns: Columns<Item>, items: Iterable<Item>): Generator<string> {
  const readers = Object.values(columns);
  let rows: Value[][] = [Object.keys(columns)];
  for (const item of items) {
    rows.push(readers.map((read) => inert(read(item))));
    if (rows.length < ROWS_A_CHUNK) continue;
    yield lines(rows);
    rows = [];
  }
  yield lines(rows);
}
