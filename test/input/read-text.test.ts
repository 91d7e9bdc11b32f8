import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readText } from '../../harness/input/read-text.ts';
import { fileWith, folderWith, refusal } from './scratch.ts';

test.each(['café\n二\n', '\uFEFFcafé\n二\n', 'café\r\n二\r\n', 'café\r二\r'])(
  '%j reads as a clean file',
  (text) => {
    expect(readText(fileWith(text))).toBe('café\n二\n');
  },
);

test.each([
  [
    'Latin-1',
    Buffer.from('a\ncafé', 'latin1'),
    'a.yaml:2: the text is not valid UTF-8. Save the file as UTF-8.',
  ],
  [
    'UTF-16',
    Buffer.from('\uFEFFa: 1', 'utf16le'),
    'a.yaml: the file is UTF-16, or is not text. Save it as UTF-8.',
  ],
  ['UTF-16 with no mark', Buffer.from('a: 1', 'utf16le'), 'is UTF-16'],
])('%s is refused', async (_, bytes, message) => {
  expect(await refusal(() => readText(fileWith(bytes)))).toContain(message);
});

test('a missing file and a folder are told apart', async () => {
  const folder = folderWith({ 'inner/a.txt': '' });
  expect(await refusal(() => readText(join(folder, 'b.txt')))).toBe('b.txt: no such file. Check the path.');
  expect(await refusal(() => readText(join(folder, 'inner')))).toContain('this is a folder');
});

test('the size limit is exact', async () => {
  const file = fileWith('x'.repeat(200_001));
  expect(readText(file, { maxBytes: 200_001 })).toHaveLength(200_001);
  expect(await refusal(() => readText(file, { maxBytes: 200_000 }))).toContain(
    '0.3 MB, over the limit of 0.2 MB',
  );
});
