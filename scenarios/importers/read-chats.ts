import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Spool } from '../../harness/files/spool.ts';
import { shownPath } from '../../harness/input/read-text.ts';
import type { Chat } from './chat.ts';
import type { Fault, TranscriptSpec } from './import-spec.ts';
import { UnreadableFile, useRecords } from './json-file.ts';
import { foldListed, type ListedChat, listChat } from './listed-chats.ts';
import type { LogFile } from './log-files.ts';
import { note, type Tally } from './notices.ts';
import { type FileChats, NotChats, readFile } from './read-file.ts';
import { loadMap } from './record-map.ts';

const WHY_LEFT_OUT = {
  unreadable: 'they are empty or could not be read as JSON',
  'no-chat': 'no chat was found in them',
  misread: 'their messages could not be read; name one in "file" to see why',
};

export interface ChatSource {
  readonly files: ReadonlyMap<string, LogFile>;
  readonly baseDir: string;
  readonly fault: Fault;
  readonly spool: Spool | undefined;
  /** How much of a file of chats is parsed at a time. */
  readonly batchBytes: number;
}

/** The chats in the files of a suite entry that pass its `where`. */
export async function readChats(
  spec: TranscriptSpec,
  { files, baseDir, fault, spool, batchBytes }: ChatSource,
  tally: Tally,
): Promise<ListedChat[]> {
  const map = spec.map === undefined ? undefined : await loadMap(resolve(baseDir, spec.map), fault);
  const keeping = { spool, groupBy: spec.groupBy };
  const found: (readonly ListedChat[])[] = [];
  let firstProblem: Error | undefined;
  let unwanted = 0;

  for (const [path, { name: file, isNamed }] of files) {
    const keep = (chat: Chat, position: number): ListedChat => listChat({ ...chat, file, position }, keeping);
    const readIn = (batchBytes: number): Promise<FileChats<ListedChat>> =>
      useRecords(path, tally, (records, own) =>
        readFile(records, { spec, map, fault, isNamed, batchBytes, keep }, own),
      );
    const read = await readIn(batchBytes)
      .catch((error: unknown) => (error instanceof NotChats ? readIn(Infinity) : Promise.reject(error)))
      .catch((problem: unknown) => {
        // One empty or broken file must not spoil a folder of logs.
        if (!(problem instanceof UnreadableFile) || (isNamed && !existsSync(path))) throw problem;
        return { kind: 'unreadable', problem } as const;
      });
    if (read.kind === 'chats') {
      found.push(read.chats);
      unwanted += read.unwanted;
    } else if (read.kind !== 'ours') {
      // A folder may hold other data that looks like messages, such as a list of users with their roles.
      if (isNamed && read.kind === 'misread') throw read.problem;
      firstProblem ??= read.problem;
      note(tally, `files left out because ${WHY_LEFT_OUT[read.kind]}`, 1, shownPath(path));
    }
  }
  if (found.length === 0 && firstProblem) throw firstProblem;
  // A trace is often saved as one file for each request.
  const chats = foldListed(found.flat(), keeping, tally);
  if (unwanted > 0 && chats.length === 0)
    throw fault(
      ['where'],
      `none of the ${unwanted} records has these values. Check the names and the values.`,
    );
  if (unwanted > 0) note(tally, 'records left out by "where"', unwanted);
  return chats;
}
