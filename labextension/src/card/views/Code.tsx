import { jupyterHighlightStyle } from '@jupyterlab/codemirror';
import { highlightCode } from '@lezer/highlight';
import React, { memo, useEffect, useLayoutEffect, useMemo, useRef, useState } from 'react';

import { revealed, rowsOf } from '../state/listing';
import { scrollable } from './controls';
import { useServices } from './services';

/** Longer code is shown whole but plain, because parsing it would freeze the page. */
const LONGEST_HIGHLIGHTED = 100_000;

type Parser = { parse(code: string): Parameters<typeof highlightCode>[1] };
type Line = { text: string; classes: string }[];

/** Text in which no character can hide, or turn its neighbours around. */
export function Visible({ text }: { text: string }): JSX.Element {
  const pieces = revealed(text).map((piece, index) =>
    index % 2 ? (
      <span key={index} className="jp-Agent-unseen" title="A character that is normally invisible">
        {piece}
      </span>
    ) : (
      piece
    )
  );
  return <>{pieces}</>;
}

function useParser(language: string): Parser | undefined {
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
  return spec?.support?.language.parser;
}

function linesOf(code: string, parser: Parser | undefined): Line[] {
  if (!parser || code.length > LONGEST_HIGHLIGHTED) {
    return code.split('\n').map(text => [{ text, classes: '' }]);
  }
  const lines: Line[] = [[]];
  const put = (text: string, classes: string): void => void lines.at(-1)!.push({ text, classes });
  highlightCode(code, parser.parse(code), jupyterHighlightStyle, put, () => lines.push([]));
  return lines;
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
  (a, b) =>
    a.tag === b.tag &&
    a.className === b.className &&
    a.line.length === b.line.length &&
    a.line.every(
      ({ text, classes }, at) => text === b.line[at].text && classes === b.line[at].classes
    )
);

export const Code = memo(function Code({ code, language, before = null }: ICodeProps) {
  const parser = useParser(language);
  const rows = useMemo(() => rowsOf(code, before), [code, before]);
  const [now, old] = [linesOf(code, parser), linesOf(before ?? '', parser)];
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
