import { type IEditorLanguage, jupyterHighlightStyle } from '@jupyterlab/codemirror';
import type { Parser } from '@lezer/common';
import React, { memo, useEffect, useLayoutEffect, useMemo, useRef, useState } from 'react';

import { highlight, type IHighlighted, type Line } from '../state/highlight';
import { revealed, rowsOf } from '../state/listing';
import { scrollable } from './controls';
import { useServices } from './services';

/** Code that has stopped growing for this long is coloured again as a whole. */
const STREAM_PAUSE_MS = 1000;

export const UNSEEN_MARK = {
  className: 'jp-Agent-unseen',
  title: 'A character that is normally invisible'
};

/** Text in which no character can hide, or turn its neighbours around. */
export function Visible({ text, oneLine }: { text: string; oneLine?: boolean }): JSX.Element {
  const pieces = revealed(text, oneLine).map((piece, index) =>
    index % 2 ? (
      <span key={index} {...UNSEEN_MARK}>
        {piece}
      </span>
    ) : (
      piece
    )
  );
  return <>{pieces}</>;
}

/** Lab's support for a language, once it has loaded. */
export function useLanguage(language: string): IEditorLanguage['support'] {
  const { languages } = useServices();
  const spec = language
    ? (languages.findByName(language) ?? languages.findByExtension(language))
    : null;
  const [, setLoaded] = useState<unknown>();
  useEffect(() => {
    if (spec && !spec.support) {
      languages.getLanguage(spec).then(setLoaded, console.warn);
    }
  }, [languages, spec]);
  return spec?.support;
}

function useLines(code: string, parser: Parser | undefined): readonly Line[] {
  const last = useRef<IHighlighted>();
  const [, redraw] = useState<unknown>();
  const shown = (last.current = highlight(code, parser, jupyterHighlightStyle, last.current));
  useEffect(() => {
    if (!shown.exact) {
      const settle = (): void =>
        redraw((last.current = highlight(code, parser, jupyterHighlightStyle)));
      const timer = setTimeout(settle, STREAM_PAUSE_MS);
      return () => clearTimeout(timer);
    }
  }, [shown]);
  return shown.lines;
}

interface ICodeProps {
  code: string;
  language: string;
  /** With this, a diff. Its unchanged lines are shown too. */
  before?: string | null;
}

const ROW_TAGS = { same: 'span', added: 'ins', removed: 'del' } as const;

interface IRowProps {
  tag: (typeof ROW_TAGS)[keyof typeof ROW_TAGS];
  className: string;
  line: Line;
}

function sameLine(a: Line, b: Line): boolean {
  const same = ({ text, classes }: Line[number], at: number): boolean =>
    text === b[at].text && classes === b[at].classes;
  return a === b || (a.length === b.length && a.every(same));
}

/** While code streams in, only its last lines are drawn again. */
const Row = memo(
  function Row({ tag: Tag, className, line }: IRowProps) {
    return (
      <Tag className={className}>
        {line.map(({ text, classes }, position) => (
          <span key={position} className={classes}>
            <Visible text={text} />
          </span>
        ))}
      </Tag>
    );
  },
  (a, b) => a.tag === b.tag && a.className === b.className && sameLine(a.line, b.line)
);

export const Code = memo(function Code({ code, language, before = null }: ICodeProps) {
  const parser = useLanguage(language)?.language.parser;
  const rows = useMemo(() => rowsOf(code, before), [code, before]);
  const [now, old] = [useLines(code, parser), useLines(before ?? '', parser)];
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const node = box.current!;
    const first = before === null ? null : node.querySelector<HTMLElement>('ins, del');
    if (first && first.offsetTop > node.clientHeight / 2) {
      node.scrollTop = first.offsetTop - node.clientHeight / 3;
    }
  }, [rows]);
  const label = before === null ? 'Code' : 'Changes';
  return (
    <div ref={box} className="jp-Agent-code" role="group" aria-label={label} {...scrollable}>
      {rows.map(({ change, line }, index) => (
        <Row
          key={index}
          tag={ROW_TAGS[change]}
          className={before === null ? 'jp-Agent-line' : 'jp-Agent-line jp-mod-diff'}
          line={(change === 'removed' ? old : now)[line]}
        />
      ))}
    </div>
  );
});
