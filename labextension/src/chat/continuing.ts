import type { IAgentConnection } from '../connection';
import type { PanelModel } from '../panel/state/model';
import { isReady } from './progress';
import { type IChannel, SLACK } from './protocol';

/** Open a thread for the session that is shown, or else the screen that says what is missing. */
export async function continueInSlack(
  connection: IAgentConnection,
  model: PanelModel
): Promise<void> {
  if (!isReady(await connection.request<IChannel>('GET', SLACK))) {
    model.go('slack');
    return;
  }
  const { id } = await model.current();
  await connection.request('POST', `sessions/${id}/chat`, { channel: 'slack' });
  model.go('chat');
}
