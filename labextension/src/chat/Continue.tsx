import React, { useState } from 'react';

import { ActionButton, focusCard } from '../card/views/controls';
import { useServices } from '../card/views/services';
import { phoneIcon } from '../panel/icons';
import { useHost } from '../panel/views/host';
import { IconButton } from '../panel/views/IconButton';
import { useAnswer } from '../setup/hooks';
import { continueInSlack } from './continuing';
import { Outlink } from './Outlink';
import type { IThread } from './protocol';

const LABEL = 'Continue in Slack';
const NEWS = ['chat.linked', 'chat.unlinked'];

export function ContinueButton({ look }: { look: 'icon' | 'primary' }): JSX.Element {
  const host = useHost();
  const [busy, setBusy] = useState(false);
  const go = (): void => {
    setBusy(true);
    void host.model.attempt(() => continueInSlack(host)).then(() => setBusy(false));
  };
  return look === 'icon' ? (
    <IconButton icon={phoneIcon} label={LABEL} idle={busy} onClick={go} />
  ) : (
    <ActionButton look="primary" icon={phoneIcon} busy={busy} onClick={go}>
      {LABEL}
    </ActionButton>
  );
}

/** Says that a thread drives this session too, so that nobody forgets who can read along. */
export function Linked({ session }: { session: string }): JSX.Element {
  const { model } = useHost();
  const { connection } = useServices();
  const route = `sessions/${session}/chat`;
  const { value, reload } = useAnswer<{ thread: IThread | null }>(connection, route, NEWS);
  const thread = value?.thread;
  const unlink = (): void => {
    focusCard(document.activeElement);
    void model.attempt(() => connection.request('DELETE', route).then(reload));
  };
  return (
    <div aria-live="polite">
      {thread && (
        <div className="jp-Agent-banner jp-AgentChat-linked">
          <span>
            Linked to a thread in {thread.is_direct ? thread.title : `a ${thread.title} channel`}
          </span>
          {thread.link && (
            <Outlink href={thread.link} label="Open the thread">
              Open
            </Outlink>
          )}
          <ActionButton look="quiet" label="Unlink the thread" onClick={unlink}>
            Unlink
          </ActionButton>
        </div>
      )}
    </div>
  );
}
