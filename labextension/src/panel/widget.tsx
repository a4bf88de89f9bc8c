import { Widget } from '@lumino/widgets';
import React from 'react';
import { flushSync } from 'react-dom';

import { CardRoot } from '../card/mounts/root';
import type { ICardServices } from '../card/views/services';
import { panelIcon } from './icons';
import { Host, type IHost } from './views/host';
import { Panel } from './views/Panel';

const TOAST_WIDTH = 340;

/** The sidebar's widget. It draws nothing and asks the server nothing until it is first needed. */
export class PanelWidget extends Widget {
  /** The next activation only shows the panel, and leaves the focus where it is. */
  quiet = false;
  /** A variable on the body would make the browser style the whole page anew as the panel is dragged. */
  private readonly toastStyle = document.head.appendChild(document.createElement('style'));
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
    new ResizeObserver(() => this.keepClearOfToasts()).observe(this.node);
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

  /** Notifications come up in the very corner where the message box and Stop are. */
  private keepClearOfToasts(): void {
    const { left, width } = this.node.getBoundingClientRect();
    const room = width && left > TOAST_WIDTH ? window.innerWidth - left : 0;
    this.toastStyle.textContent = room
      ? `body .Toastify__toast-container--bottom-right { right: calc(${room}px + 1em); }`
      : '';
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
