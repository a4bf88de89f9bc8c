import React, { useEffect, useReducer } from 'react';

import type { IRequest } from '../protocol';
import { Message } from './controls';
import { useServices } from './services';

/** What the server puts in place of a key. A text with one cannot be compared with its cell. */
const MASK = '[secret]';

const lines = (text: string): string => text.replaceAll('\r\n', '\n');

/** A warning, for as long as the request's cells differ from what the agent saw. */
export function Outdated({ request, edited }: { request: IRequest; edited: boolean }): JSX.Element {
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  const cells = useServices().findCells(request.notebook ?? '', request.cells);
  useEffect(() => {
    cells.forEach(cell => cell?.changed.connect(redraw));
    return () => cells.forEach(cell => cell?.changed.disconnect(redraw));
  });
  const seen = request.before ?? request.code;
  const comparable = cells.length > 0 && cells.every(Boolean) && !seen.includes(MASK);
  const changed = comparable && lines(cells.map(cell => cell!.source).join('\n\n')) !== lines(seen);
  return (
    <Message tone="warn">
      {changed &&
        `${cells.length > 1 ? 'A' : 'The'} cell has changed since this was proposed. ` +
          `If you approve, ${edited ? 'your edit is not used, and ' : ''}` +
          'the agent starts this step again from the new text.'}
    </Message>
  );
}
