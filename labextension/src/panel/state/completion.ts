/** What `/` and `@` offer at the caret. */

import { PathExt } from '@jupyterlab/coreutils';

import type { Attachment } from '../../card/protocol';
import type { ICommand } from './directory';

const MOST_OF_A_KIND = 20;
/** With nothing typed yet, each kind must be in sight. */
const FIRST_OF_A_KIND = 4;

export interface ITrigger {
  sign: '/' | '@';
  /** Where the sign is. */
  start: number;
  query: string;
}

export interface IOption {
  kind: 'command' | 'cell' | 'variable' | 'file' | 'folder';
  label: string;
  detail: string;
  /** Replaces the sign and the query. Without a space at its end, completion goes on. */
  insert: string;
  attachment?: Attachment;
}

export interface ICellSummary {
  id: string;
  /** From 1. */
  position: number;
  source: string;
}

export interface IVariable {
  name: string;
  summary: string;
}

export interface IEntry {
  name: string;
  type: string;
}

/** The test of `commands/registry.py`: "/data/sales.csv looks wrong" is a prompt. */
export function isCommand(text: string): boolean {
  return /^\s*\/[A-Za-z][\p{L}\p{N}_:-]*(\s|$)/u.test(text);
}

/** A command starts the message, and a mention starts a word, which an address's `@` does not. */
export function triggerAt(text: string, caret: number): ITrigger | null {
  const start =
    Math.max(...[' ', '\n', '\t', '('].map(gap => text.slice(0, caret).lastIndexOf(gap))) + 1;
  const [sign, query] = [text[start], text.slice(start + 1, caret)];
  return start < caret && (sign === '@' || (sign === '/' && start === 0))
    ? { sign, start, query }
    : null;
}

/** Those with a word that starts with the query, and then those with one that holds it. */
function best<T>(candidates: readonly T[], query: string, words: (one: T) => string[]): T[] {
  const wanted = query.toLowerCase();
  const ranked: T[][] = [[], [], []];
  for (const candidate of candidates) {
    const known = words(candidate).map(word => word.toLowerCase());
    const tests = [
      (word: string) => word === wanted && wanted !== '',
      (word: string) => word.startsWith(wanted),
      (word: string) => word.includes(wanted)
    ];
    ranked[tests.findIndex(test => known.some(test))]?.push(candidate);
  }
  return ranked.flat();
}

export function firstLine(source: string): string {
  return /\S.{0,200}/.exec(source)?.[0] ?? '';
}

export function commandOptions(commands: readonly ICommand[], query: string): IOption[] {
  return best(commands, query, ({ name }) => [name]).map(({ name, usage, help }) => ({
    kind: 'command',
    label: usage,
    detail: help.replaceAll('`', ''),
    insert: `/${name} `
  }));
}

export interface IMentionable {
  cells: readonly ICellSummary[];
  variables: readonly IVariable[];
  /** The notebook's folder, and the entries of the one that the query names from there. */
  folder: string;
  entries: readonly IEntry[];
}

/** The folder that a query names, with its slash, and the start of a name in it. */
export function splitPath(query: string): [string, string] {
  const cut = query.lastIndexOf('/') + 1;
  return [query.slice(0, cut), query.slice(cut)];
}

export function mentionOptions(found: IMentionable, query: string): IOption[] {
  const [within, name] = splitPath(query);
  const cells = best(within ? [] : found.cells, query, ({ position, source }) => [
    `${position}`,
    `cell-${position}`,
    `cell${position}`,
    source
  ]).map(({ id, position, source }): IOption => ({
    kind: 'cell',
    label: `Cell ${position}`,
    detail: firstLine(source),
    insert: `@cell-${position} `,
    attachment: { kind: 'cell', id }
  }));
  const variables = best(within ? [] : found.variables, query, one => [one.name]).map(
    ({ name, summary }): IOption => ({
      kind: 'variable',
      label: name,
      detail: summary,
      insert: `@${name} `,
      attachment: { kind: 'variable', name }
    })
  );
  const files = best(found.entries, name, one => [one.name]).map(({ name, type }): IOption => {
    const path = PathExt.join(found.folder, within, name);
    return type === 'directory'
      ? { kind: 'folder', label: `${name}/`, detail: '', insert: `@${within}${name}/` }
      : {
          kind: 'file',
          label: name,
          detail: '',
          insert: `@${within}${name} `,
          attachment: { kind: 'file', path }
        };
  });
  const most = query ? MOST_OF_A_KIND : FIRST_OF_A_KIND;
  const kinds = [variables, cells, files].map(options => options.slice(0, most)).flat();
  // A name that was typed from its start beats a cell that only holds it somewhere.
  const typed = (option: IOption): number =>
    +option.insert.toLowerCase().startsWith(`@${query.toLowerCase()}`);
  return kinds.sort((a, b) => typed(b) - typed(a));
}
