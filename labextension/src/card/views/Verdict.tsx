import React from 'react';

import type { IRequest } from '../protocol';
import { verdictOn } from '../state/wording';
import { Phrase } from './Phrase';

/** What became of a request, by whom and where. `titled` also says which request. */
export function Verdict({ request, titled }: { request: IRequest; titled?: boolean }): JSX.Element {
  return (
    <div className="jp-Agent-verdict" role="note">
      {titled && (
        <>
          <Phrase text={request.title} />
          {' · '}
        </>
      )}
      <Phrase text={verdictOn(request)} />
    </div>
  );
}
