import React from 'react';

import type { IRequest } from '../protocol';
import { verdictOn } from '../state/wording';
import { Phrase, RulePhrase } from './Phrase';

/** What became of a request, by whom and where. `about` names one that has no step beside it. */
export function Verdict({ request, about }: { request: IRequest; about?: string }): JSX.Element {
  return (
    <div className="jp-Agent-verdict" role="note">
      {about && (
        <>
          <Phrase text={about} />
          {' · '}
        </>
      )}
      <RulePhrase text={verdictOn(request)} />
    </div>
  );
}
