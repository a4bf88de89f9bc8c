import React, { type CSSProperties } from 'react';

import { COMPACT, dollars } from '../../card/views/About';
import { useFeed } from '../../card/views/hooks';
import type { Spending } from '../state/conversation';

const NEARLY_FULL = 80;

function count(tokens: number): string {
  return tokens.toLocaleString('en');
}

/** How full the model's context is, and what the session has cost. */
export function Meter({ feed }: { feed: Spending }): JSX.Element | null {
  const { value } = useFeed(feed);
  if (!value?.input_tokens) {
    return null;
  }
  const { context_tokens: used, context_window: room, cost_usd: cost } = value;
  const percent = room ? Math.min(100, Math.ceil((100 * used) / room)) : null;
  const context = `${count(used)}${room ? ` of ${count(room)}` : ''} tokens`;
  const title = [
    `Context: ${context}. /compact frees it.`,
    `In all: ${count(value.input_tokens)} in, ${count(value.cached_tokens)} of them from the cache, and ${count(value.output_tokens)} out.`,
    cost ? 'The cost is an estimate, at list prices.' : ''
  ];
  return (
    <span className="jp-Agent-meter" title={title.join('\n').trim()}>
      {percent !== null && (
        <span
          className={`jp-Agent-ring${percent >= NEARLY_FULL ? ' jp-mod-full' : ''}`}
          role="meter"
          aria-label="Context"
          aria-valuenow={percent}
          aria-valuetext={context}
          style={{ '--jp-agent-share': `${percent}%` } as CSSProperties}
        />
      )}
      {percent === null ? `${COMPACT.format(used)} tokens` : `${percent}%`}
      {cost ? ` · ${dollars(cost)}` : ''}
    </span>
  );
}
