import { Notification } from '@jupyterlab/apputils';

import type { AnswerDrafts } from '../state/drafts';
import { spelledOut } from '../state/listing';
import { copyText } from '../views/controls';

export function offerUnusedEdits(drafts: AnswerDrafts): void {
  drafts.unused.connect((_, { text, why }) => {
    Notification.warning(`Your edit was not used. ${spelledOut(why)}.`, {
      autoClose: false,
      actions: [{ label: 'Copy my edit', callback: () => copyText(text) }]
    });
  });
}
