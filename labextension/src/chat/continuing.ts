import type { PanelModel } from '../panel/state/model';
import { isReady } from './progress';
import { type IChannel, SLACK } from './protocol';

/** Open a thread for the session that is shown, or else the screen that says what is missing. */
export async function continueInSlack(model: PanelModel): Promise<void> {
  const { connection } = model;
  if (!isReady(await connection.request<IChannel>('GET', SLACK))) {
    model.go('slack');
    return;
  }
  const { id } = await model.current();
  await connection.request('POST', `sessions/${id}/chat`, { channel: 'slack' });
  model.go('chat');
}
