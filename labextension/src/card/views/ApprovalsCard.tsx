import React from 'react';

import type { PendingRequests } from '../state/pending';
import { Message } from './controls';
import { Frame } from './Frame';
import { useFeed } from './hooks';
import { Requests } from './Request';

/** Every pending request, live. */
export function ApprovalsCard({ pending }: { pending: PendingRequests }): JSX.Element {
  const { value, failure, connected } = useFeed(pending);
  const count = value?.length ?? 0;
  const cutOff = failure !== null || (value !== null && !connected);
  const status = cutOff ? 'disconnected' : value === null ? 'loading' : count ? 'waiting' : 'clear';
  const about = count > 0 && (count === 1 ? '1 request' : `${count} requests`);
  return (
    <Frame name="Approvals" status={status} about={about}>
      <Message tone="error">{failure}</Message>
      <div className="jp-Agent-requests">
        <Requests requests={value ?? []} refresh={() => pending.refresh()} />
      </div>
    </Frame>
  );
}
