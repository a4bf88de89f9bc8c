/** Tells of waiting requests: in the page's title, the status bar and notifications. */

import { Notification } from '@jupyterlab/apputils';
import { PathExt } from '@jupyterlab/coreutils';
import { Widget } from '@lumino/widgets';

import type { IRequest } from '../../card/protocol';
import { spelledOut } from '../../card/state/listing';
import type { ISettings } from '../settings';
import type { Sight } from './sight';

/** A view needs a moment to draw a request, and "Follow the agent" to scroll to it. */
const GRACE_MS = 700;
/** With this much of a request in sight, nobody needs to be told of it. */
const NOTICEABLE = 0.4;
const TITLE_PREFIX = /^\(\d+\) Agent waiting · /;

function summary({ title, notebook }: IRequest): string {
  return spelledOut(notebook ? `${title} (${PathExt.basename(notebook)})` : title);
}

/** Lab and Notebook set the title whenever they like, so the prefix is put back each time. */
export function markTitle(sight: Sight): void {
  const mark = (): void => {
    const { length } = sight.requests;
    const prefix = length ? `(${length}) Agent waiting · ` : '';
    const title = prefix + document.title.replace(TITLE_PREFIX, '');
    if (title.trim() !== document.title) {
      document.title = title;
    }
  };
  const title = document.querySelector('title');
  if (title) {
    new MutationObserver(mark).observe(title, { childList: true });
  }
  sight.pending.changed.connect(mark);
}

export function statusItem(sight: Sight, goTo: (request: IRequest) => void): Widget {
  const node = document.createElement('button');
  node.className = 'jp-Agent-waiting';
  node.addEventListener('click', () => sight.requests[0] && goTo(sight.requests[0]));
  sight.pending.changed.connect(() => {
    const { requests } = sight;
    node.textContent = `Agent: ${requests.length} waiting for you`;
    node.title = requests.map(summary).join('\n');
  });
  return new Widget({ node });
}

interface INotice {
  since: number;
  /** The user has seen the request, or has had its toast. */
  told: boolean;
  toast?: string;
  desktop?: globalThis.Notification;
}

/** One notice a request, which goes when the request is seen, or is answered anywhere. */
export class Notices {
  private readonly notices = new Map<string, INotice>();

  constructor(
    private readonly sight: Sight,
    private readonly settings: () => ISettings,
    private readonly goTo: (request: IRequest) => void
  ) {
    sight.pending.changed.connect(this.update, this);
    sight.looked.connect(this.update, this);
  }

  private update(): void {
    const { requests } = this.sight;
    for (const [id, notice] of this.notices) {
      if (!requests.some(request => request.id === id)) {
        this.withdraw(notice);
        this.notices.delete(id);
      }
    }
    for (const request of requests) {
      const notice = this.notices.get(request.id) ?? { since: performance.now(), told: false };
      this.notices.set(request.id, notice);
      if (this.sight.share(request) >= NOTICEABLE) {
        notice.told = true;
        this.withdraw(notice);
      } else if (!notice.told) {
        this.tell(request, notice);
      }
    }
  }

  private tell(request: IRequest, notice: INotice): void {
    const { notifications, desktopNotifications } = this.settings();
    if (document.hidden) {
      notice.desktop ??= desktopNotifications ? this.onDesktop(request) : undefined;
      notice.since = performance.now();
    } else if (performance.now() - notice.since >= GRACE_MS) {
      notice.told = true;
      if (notifications) {
        notice.toast = Notification.warning(`The agent is waiting: ${summary(request)}`, {
          autoClose: false,
          actions: [{ label: 'Show', displayType: 'accent', callback: () => this.goTo(request) }]
        });
      }
    }
  }

  private onDesktop(request: IRequest): globalThis.Notification | undefined {
    if (window.Notification?.permission !== 'granted') {
      return undefined;
    }
    // With one tag, the browser shows one notification for all its tabs.
    const options = { body: summary(request), tag: `jupyter-agent-${request.id}` };
    const desktop = new window.Notification('The agent is waiting for you', options);
    desktop.onclick = () => {
      window.focus();
      this.goTo(request);
    };
    return desktop;
  }

  private withdraw(notice: INotice): void {
    // With no id, Lab would dismiss everyone's notifications.
    if (notice.toast) {
      Notification.dismiss(notice.toast);
    }
    notice.desktop?.close();
    notice.toast = notice.desktop = undefined;
  }
}
