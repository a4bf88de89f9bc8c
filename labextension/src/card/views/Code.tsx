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

export const Code = memo(function Code({ code, language, before = null }: ICodeProps) {
  const parser = useParser(language);
  const rows = useMemo(() => rowsOf(code, before), [code, before]);
  const [now, old] = [linesOf(code, parser), linesOf(before ?? '', parser)];
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const node = box.current!;
    const first = node.querySelector<HTMLElement>('ins, del');
    if (first && first.offsetTop > node.clientHeight / 2) {
      node.scrollTop = first.offsetTop - node.clientHeight / 3;
    }
  }, [rows]);
  const label = before === null ? 'Code' : 'Changes';
  return (
    <div ref={box} className="jp-Agent-code" role="group" aria-label={label} {...scrollable}>
      {rows.map(({ change, line }, index) => {
        const Row = ROW_TAGS[change];
        return (
          <Row
            key={index}
            className={before === null ? 'jp-Agent-line' : 'jp-Agent-line jp-mod-diff'}
          >
            {(change === 'removed' ? old : now)[line].map(({ text, classes }, position) => (
              <span key={position} className={classes}>
                <Visible text={text} />
              </span>
            ))}
          </Row>
        );
      })}
    </div>
  );
});
