import { Notification } from '@jupyterlab/apputils';
import React, { useMemo } from 'react';

import type { IRequest } from '../../card/protocol';
import type { PendingRequests } from '../../card/state/pending';
import { coversTurn } from '../../card/views/Answers';
import { Phrase } from '../../card/views/Phrase';
import { Request } from '../../card/views/Request';
import { CommandIDs, type KeysOf } from '../ids';
import { Keys } from './Keys';

interface IProposalProps {
  request: IRequest;
  pending: PendingRequests;
  keysOf: KeysOf;
  /** All that would run is the input right above, in plain sight. */
  codeAbove: boolean;
}

/** A request, where it would take effect. */
export function Proposal({ request, pending, keysOf, codeAbove }: IProposalProps): JSX.Element {
  const shown = useMemo(() => {
    const isNew = !request.cells.length;
    return { ...request, before: isNew ? '' : request.before };
  }, [request]);
  const hints = {
    [CommandIDs.approve]: 'approve',
    ...(coversTurn(request) && { [CommandIDs.approveRest]: 'approve the rest' }),
    [CommandIDs.deny]: 'deny'
  };
  const onSettled = (late: string | null): void => {
    // This view goes with its request, and would take the message along.
    if (late) {
      Notification.warning(late, { autoClose: false });
    }
    void pending.refresh();
  };
  return (
    <div className="jp-Agent-inset jp-Agent-proposal">
      <Request where="notebook" request={shown} codeAbove={codeAbove} onSettled={onSettled} />
      <Keys keysOf={keysOf} hints={hints} />
    </div>
  );
}

/** Where a request would take effect, when the card beside it shows the rest. */
export function Pointer({ request }: { request: IRequest }): JSX.Element {
  return (
    <div className="jp-Agent-gap jp-mod-proposed" role="note">
      <Phrase text={request.title} /> here? Answer in the card.
    </div>
  );
}

/** On a cell that a request shown elsewhere would run or move. */
export function Involved(): JSX.Element {
  return <span className="jp-Agent-involved" />;
}
