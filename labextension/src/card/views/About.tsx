import React from 'react';

import type { IAgent, IUsage } from '../protocol';

export const COMPACT = new Intl.NumberFormat('en', { notation: 'compact' });
const DATE = new Intl.DateTimeFormat('en', { dateStyle: 'medium', timeStyle: 'short' });

export function dollars(cost: number): string {
  return cost < 0.01 ? '<$0.01' : `$${cost.toFixed(2)}`;
}

export function Recording(): JSX.Element {
  return (
    <span
      className="jp-Agent-badge"
      title="No model is answering. Recorded steps run in your real kernel."
    >
      Recording
    </span>
  );
}

/** Who answers. */
export function Agent({
  agent: { runtime, model, provider, recording, mode }
}: {
  agent: IAgent;
}): JSX.Element {
  return (
    <>
      {recording && <Recording />}
      {mode !== 'ask' && (
        <span
          className="jp-Agent-badge jp-mod-mode"
          title="The session's mode. Reply /mode ask to be asked again."
        >
          {mode} mode
        </span>
      )}
      <span className="jp-Agent-agent" title={provider ?? undefined}>
        {[runtime, model].filter(Boolean).join(' · ')}
      </span>
    </>
  );
}

export function Usage({ usage }: { usage: IUsage }): JSX.Element {
  const { input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, cost_usd } = usage;
  const sent = input_tokens + cache_read_tokens + cache_write_tokens;
  const [all, cached, received] = [sent, cache_read_tokens, output_tokens].map(n =>
    n.toLocaleString('en')
  );
  return (
    <span
      className="jp-Agent-usage"
      title={`${all} tokens in, ${cached} of them from the cache, and ${received} out`}
    >
      {COMPACT.format(sent + output_tokens)} tokens
      {cost_usd ? ` · ${dollars(cost_usd)}` : ''}
    </span>
  );
}

/** Why running the cell did nothing, and will do nothing. */
export function Answered({ time }: { time?: string }): JSX.Element {
  return (
    <span className="jp-Agent-answered">
      Answered {time ? DATE.format(new Date(time)) : 'earlier'}. Running the cell does not send it
      again.
    </span>
  );
}
