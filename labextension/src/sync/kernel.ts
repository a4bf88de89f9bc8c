/** Keeps a tab on the kernel in which an agent runs its cells. */

import type { ISessionContext } from '@jupyterlab/apputils';

/** A tab has no kernel after the server restarts, and would start a second beside the agent's. */
export class KernelFollower {
  private following = false;

  constructor(private readonly context: ISessionContext) {}

  async follow(): Promise<void> {
    const { context } = this;
    const connected = context.session?.kernel?.connectionStatus === 'connected';
    if (this.following || connected || !context.isReady) {
      return;
    }
    this.following = true;
    try {
      await context.sessionManager.refreshRunning();
      const id = (await context.sessionManager.findByPath(context.path))?.kernel?.id;
      if (id && id !== context.session?.kernel?.id && !context.isDisposed) {
        await context.changeKernel({ id });
      }
    } catch (error) {
      console.warn("Jupyter Agent could not connect this tab to the agent's kernel.", error);
    } finally {
      this.following = false;
    }
  }
}
