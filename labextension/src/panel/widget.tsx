import { Widget } from '@lumino/widgets';
import React from 'react';
import { flushSync } from 'react-dom';

import { CardRoot } from '../card/mounts/root';
import type { ICardServices } from '../card/views/services';
import { panelIcon } from './icons';
import { Host, type IHost } from './views/host';
import { Panel } from './views/Panel';

/** The sidebar's widget. It draws nothing and asks the server nothing until it is first needed. */
export class PanelWidget extends Widget {
  /** The next activation only shows the panel, and leaves the focus where it is. */
  quiet = false;
  private started: IHost | null = null;

  constructor(
    private readonly services: ICardServices,
    private readonly createHost: () => IHost
  ) {
    super();
    this.id = 'jupyter-agent-panel';
    this.title.icon = panelIcon;
    this.title.caption = 'Agent';
    this.addClass('jp-Agent-sidebar');
    this.node.setAttribute('role', 'region');
    this.node.setAttribute('aria-label', 'Agent');
  }

  get host(): IHost {
    if (!this.started) {
      const host = (this.started = this.createHost());
      const root = new CardRoot(this.services);
      root.moveTo(this.node);
      flushSync(() =>
        root.render(
          <Host.Provider value={host}>
            <Panel />
          </Host.Provider>
        )
      );
    }
    return this.started;
  }

  takeFocus(): void {
    this.node.querySelector<HTMLElement>('.jp-Agent-panel')?.focus();
  }

  protected override onAfterShow(): void {
    void this.host;
  }

  protected override onAfterAttach(): void {
    if (this.isVisible) {
      void this.host;
    }
  }

  protected override onActivateRequest(): void {
    if (!this.quiet) {
      this.takeFocus();
    }
    this.quiet = false;
  }
}
