import { Clipboard, Notification } from '@jupyterlab/apputils';

import type { IAgentConnection } from '../../connection';
import { asEvent } from '../protocol';
import { keepDraft, readDraft } from '../state/drafts';
import { spelledOut } from '../state/listing';
import { verdictOn } from '../state/wording';

/** Drop the draft of a request that is decided. An edit that came too late is offered back. */
export function watchDrafts(connection: IAgentConnection): void {
  connection.received.connect((_, message) => {
    const event = asEvent(message);
    if (event?.type !== 'approval.decided') {
      return;
    }
    const { id, code, edited } = event.approval;
    const draft = readDraft(id);
    keepDraft(id, null);
    // The texts cannot be compared, since the server evens out line endings and masks secrets.
    const used = draft?.sent && edited !== null;
    if (draft?.form === 'edit' && draft.text !== code && !used) {
      Notification.warning(`Your edit was not used. ${spelledOut(verdictOn(event.approval))}.`, {
        autoClose: false,
        actions: [{ label: 'Copy my edit', callback: () => Clipboard.copyToSystem(draft.text) }]
      });
    }
  });
}
