import type { IHost } from '../panel/views/host';
import { isReady } from './progress';
import { type IChannel, SLACK } from './protocol';

/** Open a thread for the session that is shown, or else the screen that says what is missing. */
export async function continueInSlack({ model, surroundings }: IHost): Promise<void> {
  const { connection } = model;
  if (!isReady(await connection.request<IChannel>('GET', SLACK))) {
    model.go('slack');
    return;
  }
  const { id, notebook } = await model.current();
  // The tab is likely to be closed next.
  await surroundings.save(notebook);
  await connection.request('POST', `sessions/${id}/chat`, { channel: 'slack' });
  model.go('chat');
}
