import React, { useState } from 'react';

import type { Rules } from '../../card/state/rules';
import { Message } from '../../card/views/controls';
import { useFeed } from '../../card/views/hooks';
import { RuleList } from '../../card/views/RuleList';
import { Audit } from './Audit';

/** What the session may do unasked, and all that has been asked, answered and allowed. */
export function Ledger({ rules }: { rules: Rules }): JSX.Element {
  const none = useFeed(rules).value?.length === 0;
  const [everywhere, setEverywhere] = useState(false);
  const session = (!everywhere && rules.session) || undefined;
  return (
    <div className="jp-Agent-scroller jp-Agent-ledger">
      <h3>Rules of this session</h3>
      <RuleList rules={rules} where="panel" />
      <Message>{none && 'There are none. “Always…” on a request makes one.'}</Message>
      <div className="jp-Agent-ledgerHead">
        <h3>History</h3>
        <label>
          <input
            type="checkbox"
            checked={!session}
            disabled={!rules.session}
            onChange={({ target }) => setEverywhere(target.checked)}
          />
          All sessions
        </label>
      </div>
      <Audit session={session} />
    </div>
  );
}
