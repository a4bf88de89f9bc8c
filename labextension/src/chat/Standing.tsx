import React from 'react';

import { counted } from '../card/state/wording';
import { Message } from '../card/views/controls';
import type { IChannel } from './protocol';

const WORDS = {
  off: 'Not set up',
  connecting: 'Connecting…',
  connected: 'Connected',
  retrying: 'Trying to reconnect…',
  failed: 'Not connected'
};

/** The connection as it is now, and all that is wrong with it. */
export function Standing({ channel }: { channel: IChannel }): JSX.Element {
  const { state, account, workspace, problem, warnings, unsent } = channel;
  const trying = state === 'connecting' || state === 'retrying';
  return (
    <>
      <div className="jp-AgentChat-standing" role="status" data-state={state}>
        <span className={trying ? 'jp-Agent-spinner' : 'jp-Agent-dot'} />
        <span>
          <strong>{WORDS[state]}</strong>
          {state === 'connected' && ` as ${account} in ${workspace}`}
        </span>
      </div>
      <Message tone={state === 'retrying' ? 'warn' : 'error'}>{problem}</Message>
      {warnings.map(warning => (
        <Message key={warning} tone="warn">
          {warning}
        </Message>
      ))}
      <Message>
        {state !== 'connected' &&
          unsent > 0 &&
          `Waiting to be sent: ${counted(unsent, 'message')}.`}
      </Message>
    </>
  );
}
