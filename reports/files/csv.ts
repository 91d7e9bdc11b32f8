import { stringify } from 'csv-stringify/sync';

type Value = string | number | boolean | undefined;

/** Each column's header and how to read it from a record, in order. */
export type Columns<Item> = Readonly<Record<string, (item: Item) => Value>>;

const POWERS_OF_TEN = Array.from({ length: 16 }, (_, power) => 10 ** power);
const FIELDS_KEPT = 10_000;
const SIGNED_NUMBER = /^[+-](\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
/** What a spreadsheet would run. The library's own switch would also spoil an answer of -5. */
const FORMULA = /^(?:[\t\r]|\s*[=+\-@＝＋－＠])/;

function field(text: string): string {
  const inert = FORMULA.test(text) && !SIGNED_NUMBER.test(text) ? `'${text}` : text;
  return /[",\r\n]/.test(inert) ? stringify([[inert]], { eof: false }) : inert;
}

/** A number that is written with at most `digits` decimals, and never with an exponent. */
export function decimal(value: number | undefined, digits: number): number | string | undefined {
  if (value === undefined) return undefined;
  const scale = POWERS_OF_TEN[digits] as number;
  const rounded = Math.round(value * scale) / scale;
  return rounded !== 0 && Math.abs(rounded) < 1e-6 ? rounded.toFixed(digits).replace(/0+$/, '') : rounded;
}

// Names and questions come again for each strategy, and escaping them is most of the work.
const fields = new Map<string, string>();

export const header = (columns: Columns<never>): string => `${Object.keys(columns).join()}\n`;

export function rows<Item>(columns: Columns<Item>, items: Iterable<Item>): string {
  const readers = Object.values(columns);
  if (fields.size > FIELDS_KEPT) fields.clear();
  // Most cells are the same as the one above, and turning a number into text is slow.
  const above = new Array<Value>(readers.length).fill(undefined);
  const cells = new Array<string>(readers.length).fill('');
  let text = '';
  for (const item of items) {
    for (let at = 0; at < readers.length; at++) {
      const value = (readers[at] as Columns<Item>[string])(item);
      if (value === above[at]) continue;
      above[at] = value;
      cells[at] = typeof value === 'string' ? fields.getOrInsertComputed(value, field) : `${value ?? ''}`;
    }
    text += `${cells.join()}\n`;
  }
  return text;
}

export const csv = <Item>(columns: Columns<Item>, items: Iterable<Item>): string[] => [
  header(columns),
  rows(columns, items),
];
