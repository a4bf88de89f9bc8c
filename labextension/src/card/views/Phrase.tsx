import React from 'react';

import { Visible } from './Code';

/** One line of someone else's text, which cannot hide a character or reorder the words around it. */
export function Phrase({ text }: { text: string }): JSX.Element {
  return (
    <bdi className="jp-Agent-phrase" dir="ltr">
      <Visible text={text} oneLine />
    </bdi>
  );
}
