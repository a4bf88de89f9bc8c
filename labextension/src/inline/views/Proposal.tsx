import React, { useMemo } from 'react';

import type { IRequest } from '../../card/protocol';
import type { PendingRequests } from '../../card/state/pending';
import { Requests } from '../../card/views/Request';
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
    return [{ ...request, before: isNew ? '' : request.before }];
  }, [request]);
  const hints = {
    [CommandIDs.approve]: 'approve',
    ...(!request.caution && { [CommandIDs.approveRest]: 'approve the rest' }),
    [CommandIDs.deny]: 'deny'
  };
  return (
    <div className="jp-Agent-inset jp-Agent-proposal">
      <Requests requests={shown} codeAbove={codeAbove} refresh={() => pending.refresh()} />
      <Keys keysOf={keysOf} hints={hints} />
    </div>
  );
}

/** Where a request would take effect, when the card beside it shows the rest. */
export function Pointer({ request }: { request: IRequest }): JSX.Element {
  return (
    <div className="jp-Agent-gap jp-mod-proposed" role="note">
      {request.title} here? Answer in the card.
    </div>
  );
}

/** On a cell that a request shown elsewhere would run or move. */
export function Involved(): JSX.Element {
  return <span className="jp-Agent-involved" />;
}
