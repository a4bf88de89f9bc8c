import { Dialog, showDialog } from '@jupyterlab/apputils';
import React, { useLayoutEffect, useRef } from 'react';

import { ActionButton, Message } from '../card/views/controls';
import { useAction } from '../card/views/hooks';
import { useServices } from '../card/views/services';
import { useAnswer } from '../setup/hooks';
import { ContinueButton } from './Continue';
import { isReady, nextStep } from './progress';
import { type IChannel, type Save, SLACK } from './protocol';
import { Standing } from './Standing';
import { Steps } from './Steps';

const NEWS = ['channels.updated'];
const FIRST_CONTROL = '[data-due="true"] :is(a, input, button), .jp-mod-primary';

function Forget({ forget }: { forget: () => Promise<unknown> }): JSX.Element {
  const { busy, problem, run } = useAction();
  const ask = async (): Promise<void> => {
    const { button } = await showDialog({
      title: 'Disconnect Slack?',
      body: 'The tokens, the pairing and the lists are deleted from this server. Sessions and notebooks stay, and so does the app in Slack.',
      buttons: [Dialog.cancelButton(), Dialog.warnButton({ label: 'Disconnect' })],
      defaultButton: 0
    });
    if (button.accept) {
      await forget();
    }
  };
  return (
    <section>
      <div className="jp-Agent-row">
        <ActionButton busy={busy} onClick={() => run(ask)}>
          Disconnect…
        </ActionButton>
      </div>
      <Message tone="error">{problem}</Message>
    </section>
  );
}

/** From nothing to paired, and afterwards the connection's state and settings. */
export function Slack(): JSX.Element {
  const { connection } = useServices();
  const { value: channel, problem, reload } = useAnswer<IChannel>(connection, SLACK, NEWS);
  const save: Save = values => connection.request('PUT', SLACK, values).then(reload);
  const forget = () => connection.request('DELETE', SLACK).then(reload);

  // A step folds away when it is done, so the focus goes on to the next thing to do.
  const root = useRef<HTMLDivElement>(null);
  const held = root.current?.contains(document.activeElement) ? document.activeElement : null;
  useLayoutEffect(() => {
    if (held && (!held.isConnected || held.closest('details:not([open]) > div'))) {
      root.current?.querySelector<HTMLElement>(FIRST_CONTROL)?.focus();
    }
  }, [channel && nextStep(channel)]);

  const fixed = channel?.fields.some(({ secret, variable }) => secret && variable);
  const saved = channel?.fields.some(({ set, variable }) => set && !variable) || channel?.problem;
  return (
    <div className="jp-AgentSetup jp-AgentChat" ref={root}>
      <section>
        <h2>Work from Slack</h2>
        <p className="jp-AgentSetup-hint">
          Approve the next step, ask a follow-up and see the plot from your phone. This server needs
          no public address.
        </p>
        <Message tone="error">{problem}</Message>
        {channel && <Standing channel={channel} />}
        {channel && isReady(channel) && (
          <div className="jp-Agent-row">
            <ContinueButton look="primary" />
          </div>
        )}
      </section>
      {channel && <Steps channel={channel} save={save} />}
      {saved && !fixed && <Forget forget={forget} />}
    </div>
  );
}
