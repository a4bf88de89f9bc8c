import React, { memo } from 'react';

import type { IOutcome } from '../protocol';
import type { Item, ITurnView } from '../state/turn';
import { ActionButton, Message } from './controls';
import { useAction } from './hooks';
import { Markdown } from './Markdown';
import { useServices } from './services';
import { Step } from './Step';

function Tour(): JSX.Element {
  const services = useServices();
  const { busy, problem, run } = useAction();
  const open = async (): Promise<void> => {
    const { notebook } = await services.connection.request<{ notebook: string }>('POST', 'tour');
    await services.reveal(notebook);
  };
  return (
    <>
      <div className="jp-Agent-row">
        <ActionButton look="primary" busy={busy} onClick={() => run(open)}>
          Take the tour
        </ActionButton>
        <span className="jp-Agent-quiet">A recorded example that needs no model.</span>
      </div>
      <Message tone="error">{problem}</Message>
    </>
  );
}

function Ending({ outcome: { status, error, reason } }: { outcome: IOutcome }): JSX.Element {
  const tone =
    reason || status === 'interrupted' ? 'info' : status === 'limited' ? 'warn' : 'error';
  return (
    <>
      <Message tone={tone}>{error && <Markdown text={error} />}</Message>
      {reason === 'no_runtime' && <Tour />}
    </>
  );
}

function entry(item: Item): JSX.Element {
  switch (item.kind) {
    case 'step':
      return <Step key={item.key} step={item} />;
    case 'text':
      return <Markdown key={item.key} text={item.text} />;
    case 'notice':
      return <Message key={item.key}>{item.text}</Message>;
  }
}

/** What was said and done in one turn. `quote` shows the message that started it. */
export const Turn = memo(function Turn({ turn, quote }: { turn: ITurnView; quote: boolean }) {
  return (
    <>
      {quote && (
        <div className="jp-Agent-said" role="note" aria-label="You said">
          {turn.text}
        </div>
      )}
      {turn.items.map(entry)}
      {turn.outcome && <Ending outcome={turn.outcome} />}
    </>
  );
});
